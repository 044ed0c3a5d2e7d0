// Kilo is a fork of OpenCode and writes the same records. This is all that differs.

/** One of the agents that write OpenCode's format. */
export interface Agent {
  /** Also the name of its command, its data folder and its database. */
  id: string;
  name: string;
  aliases?: string[];
  /** The environment variable that names another database. */
  variable: string;
  /** The names of its databases. Builds other than releases add their channel. */
  databases: RegExp;
  /** Whether the person sees a text that is flagged `ignored`, and so kept from the model. */
  showsIgnored: boolean;
}

/** OpenCode, whose plugins write their status lines as `ignored`. */
export const OPENCODE: Agent = {
  id: 'opencode',
  name: 'OpenCode',
  variable: 'OPENCODE_DB',
  databases: /^opencode(-.+)?\.db$/,
  showsIgnored: false,
};

/** Kilo, which keeps a channel's database from before it had its own name, and stores `/goal` as `ignored`. */
export const KILO: Agent = {
  id: 'kilo',
  name: 'Kilo',
  aliases: ['kilocode'],
  variable: 'KILO_DB',
  databases: /^(kilo(-.+)?|opencode-.+)\.db$/,
  showsIgnored: true,
};
