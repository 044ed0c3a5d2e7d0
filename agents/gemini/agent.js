// Drives Gemini CLI through its terminal.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesUnder, HOME, programOf, put, until } from '../shared/home.js';
import { call } from '../shared/script.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';

/** @import { Tools } from '../shared/types.ts' */

const ROOT = `${HOME}/.gemini`;

/**
 * Writes the settings, and gives the environment to run in.
 * @param {string} url
 */
export function configure(url) {
  put(`${ROOT}/settings.json`, {
    model: { name: 'gemini-2.5-pro' },
    context: { fileName: 'AGENTS.md' },
    security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    ide: { hasSeenNudge: true },
  });
  return {
    GEMINI_API_KEY: 'dummy-key-for-scripted-model',
    GOOGLE_GEMINI_BASE_URL: url,
  };
}

/** @type {Tools} */
const TOOLS = {
  shell: (command, expected) =>
    call('run_shell_command', { command, description: 'Run a command' }, command.split(/["\n]/)[0], expected),
  read: (file_path, expected) => call('read_file', { file_path }, file_path, expected),
  grep: (pattern, expected) => call('grep_search', { pattern }, pattern, expected),
  edit: (file_path, old_string, new_string, expected) =>
    call('replace', { file_path, instruction: 'Change it', old_string, new_string }, new_string, expected),
};

export class Gemini extends TerminalAdapter {
  tools = TOOLS;
  dropsAbortedText = true;
  /** @override */
  busy = /esc to cancel/i;

  /** @param {NodeJS.ProcessEnv} env */
  constructor(env) {
    super(programOf('gemini', 'gemini'), env);
  }

  /** @override */
  args() {
    return ['--yolo', ...(this.session ? ['--resume', this.session] : [])];
  }

  /** @override */
  async ready() {
    await this.term.see(/Type your message/);
    // It draws its input some time before it takes keys, most of all in a resume.
    await until('a key to be taken', () => this.term.keys('x').then(() => !this.term.shows(/Type your message/)));
    await sleep(2000);
    await this.term.keys('C-u');
    await this.term.see(/Type your message/);
  }

  /**
   * The prompt that was stopped comes back into the input.
   * @override
   */
  async abort() {
    await super.abort();
    await this.term.keys('C-e', 'C-u');
  }

  /** @param {number} turns */
  async undo(turns) {
    await this.term.enter('/rewind');
    await this.choose(/Stay at current position/, ...Array(turns).fill('Up'));
    await this.term.see(/Confirm Rewind/);
    await sleep(1000);
    // The menu has more items where the turns changed files.
    const [, item] = /(\d)\. Rewind conversation *│/.exec(this.screen() ?? '') ?? [];
    await this.term.keys(item ?? assert.fail('The menu cannot rewind the conversation alone.'));
    await sleep(1500);
    await this.term.keys('C-e', 'C-u');
  }

  /**
   * A file's name has only the start of its id.
   * @override
   */
  ids() {
    const logs = this.store().filter((path) => /chats\/session-[^/]+$/.test(path));
    return logs.flatMap((path) => /"sessionId":"([^"]+)"/.exec(readFileSync(path, 'utf8'))?.[1] ?? []);
  }

  store() {
    return filesUnder(ROOT).filter((path) => /\/(projects\.json|\.project_root|chats\/.*\.jsonl)$/.test(path));
  }
}
