// Drives GitHub Copilot CLI through its terminal, in the offline mode that needs no login.
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, filesUnder, HOME, programOf, put } from '../shared/home.js';
import { call } from '../shared/script.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';

/** @import { Tools } from '../shared/types.ts' */

const ROOT = `${HOME}/.copilot`;
const MODEL = 'scripted-1';

/**
 * Writes the settings, and gives the environment to run in.
 * @param {string} url
 */
export function configure(url) {
  put(`${ROOT}/config.json`, { trustedFolders: [CWD], banner: 'never' });
  return {
    COPILOT_OFFLINE: 'true',
    COPILOT_MODEL: MODEL,
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '200000',
    COPILOT_PROVIDER_MAX_OUTPUT_TOKENS: '8000',
    // The program unpacks 300 MB of itself, which need not outlast the sandbox.
    XDG_CACHE_HOME: '/tmp/cache',
  };
}

/** @type {Tools} */
const TOOLS = {
  shell: (command, expected) =>
    call('bash', { command, description: 'Run a command' }, command.split(/["\n]/)[0], expected),
  // Copilot's error for a missing file does not name the file.
  read: (file, expected) =>
    call('view', { path: `${CWD}/${file}` }, file, {
      ...expected,
      ...(expected?.status === 'error' && { outputHas: 'does not exist' }),
    }),
  grep: (pattern, expected) => call('grep', { pattern }, pattern, expected),
  edit: (file, old_str, new_str, expected) =>
    call('edit', { path: `${CWD}/${file}`, old_str, new_str }, new_str, expected),
};

export class Copilot extends TerminalAdapter {
  tools = TOOLS;
  dropsAbortedText = true;
  /** @override */
  busy = /esc (to )?(cancel|interrupt)/i;

  /** @param {NodeJS.ProcessEnv} env */
  constructor(env) {
    super(programOf('copilot', 'copilot'), env);
  }

  /** @override */
  args() {
    return ['--no-auto-update', '--allow-all', ...(this.session ? [`--resume=${this.session}`] : [])];
  }

  /** @override */
  async ready() {
    await this.term.see(new RegExp(MODEL));
    await sleep(2000);
  }

  /** @override */
  abort() {
    return this.term.keys('C-c');
  }

  /** @param {number} turns */
  async undo(turns) {
    await this.term.enter('/rewind');
    await this.choose(/Rewind to a previous point/, ...Array(turns - 1).fill('Down'));
    await this.choose(/Conversation only/);
    await sleep(2000);
    await this.term.keys('C-e', 'C-u');
  }

  /** @override */
  ids() {
    return this.store().flatMap((path) => (path.endsWith('.jsonl') ? basename(dirname(path)) : []));
  }

  store() {
    return filesUnder(`${ROOT}/session-state`).filter((path) => /\/(events\.jsonl|workspace\.yaml)$/.test(path));
  }
}
