// Drives the Cline CLI through its terminal.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, filesUnder, HOME, programOf } from '../shared/home.js';
import { call } from '../shared/script.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';

/** @import { Tools } from '../shared/types.ts' */

const PROGRAM = programOf('cline', 'cline');
const MODEL = 'scripted-1';
const ENV = {
  CLINE_NO_AUTO_UPDATE: '1',
  CLINE_TELEMETRY_DISABLED: '1',
  CLINE_DISABLE_CLINE_PASS_NOTICE: '1',
  CLINE_SESSION_BACKEND_MODE: 'local',
};

/** @param {string} url */
export function configure(url) {
  const args = ['auth', '-p', 'openai-compatible', '-k', 'dummy-key-for-scripted-model', '-m', MODEL, '-b', url];
  execFileSync(PROGRAM, args, { env: { ...process.env, ...ENV } });
}

/** @type {Tools} */
const TOOLS = {
  shell: (command, expected) => call('run_commands', { commands: [command] }, command.split(/["\n]/)[0], expected),
  read: (file, expected) => call('read_files', { files: [{ path: `${CWD}/${file}` }] }, file, expected),
  grep: (pattern, expected) => call('search_codebase', { queries: [pattern] }, pattern, expected),
  edit: (file, old_text, new_text, expected) =>
    call('editor', { path: `${CWD}/${file}`, old_text, new_text }, new_text, expected),
};

export class Cline extends TerminalAdapter {
  tools = TOOLS;
  dropsAbortedText = true;
  undoesInCopy = true;
  /** @override */
  commands = { exit: '/quit', clear: '/clear', rename: '/rename' };
  /** @override */
  busy = /esc to cancel/i;

  constructor() {
    super(PROGRAM, ENV);
  }

  /** @override */
  args() {
    return ['-i', ...(this.session ? ['--id', this.session] : [])];
  }

  /** @override */
  async ready() {
    await this.term.see(new RegExp(MODEL));
    await sleep(2000);
  }

  /** @param {number} turns */
  async undo(turns) {
    this.expectNewSession();
    await this.term.enter('/undo');
    await this.choose(/checkpoint/i, ...Array(turns - 1).fill('Up'));
    await this.choose(/chat only/i);
    await this.id();
    await sleep(1500);
    await this.term.keys('C-e', 'C-u');
  }

  /**
   * A session's files are there before it has a message.
   * @override
   */
  ids() {
    const documents = this.store().filter((path) => path.endsWith('.messages.json'));
    return documents.flatMap((path) => (readFileSync(path, 'utf8').includes('"role"') ? basename(dirname(path)) : []));
  }

  store() {
    return filesUnder(`${HOME}/.cline/data/sessions`).filter((path) => path.endsWith('.json'));
  }
}
