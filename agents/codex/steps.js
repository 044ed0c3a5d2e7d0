import { tool } from '../shared/recorder.js';

/** The settings of a model that runs every tool from an `exec` script. */
export const CODE_MODE = { model: 'gpt-6.3-astra' };

export const sh = (cmd, expected) =>
  tool('exec_command', { cmd, yield_time_ms: 30000 }, { inputHas: cmd.split(' ', 2).join(' '), ...expected });

export const js = (code, expected) => tool('exec', code, expected);

export const patch = (from, to) =>
  `*** Begin Patch\n*** Update File: cart.js\n@@\n-export const TAX = ${from};\n+export const TAX = ${to};\n*** End Patch\n`;
