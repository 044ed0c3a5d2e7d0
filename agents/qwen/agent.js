// Drives Qwen Code through its terminal.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, filesUnder, HOME, programOf, put, until } from '../shared/home.js';
import { call } from '../shared/script.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';

/** @import { Tools } from '../shared/types.ts' */

const ROOT = `${HOME}/.qwen`;

/**
 * Writes the settings, and gives the environment to run in.
 * @param {string} url
 */
export function configure(url) {
  put(`${ROOT}/settings.json`, {
    security: { auth: { selectedType: 'openai' } },
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    ui: { enableFollowupSuggestions: false },
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  });
  return {
    OPENAI_API_KEY: 'dummy-key-for-scripted-model',
    OPENAI_BASE_URL: url,
    OPENAI_MODEL: 'scripted-1',
  };
}

/** @type {Tools} */
const TOOLS = {
  shell: (command, expected) =>
    call('run_shell_command', { command, is_background: false }, command.split(/["\n]/)[0], expected),
  read: (file, expected) => call('read_file', { file_path: `${CWD}/${file}` }, file, expected),
  grep: (pattern, expected) => call('grep_search', { pattern }, pattern, expected),
  edit: (file, old_string, new_string, expected) =>
    call('edit', { file_path: `${CWD}/${file}`, old_string, new_string }, new_string, expected),
};

export class Qwen extends TerminalAdapter {
  tools = TOOLS;
  /** @override */
  busy = /esc to cancel/i;

  /** @param {NodeJS.ProcessEnv} env */
  constructor(env) {
    super(programOf('qwen', 'qwen'), env);
  }

  /** @override */
  args() {
    return ['--yolo', ...(this.session ? ['--resume', this.session] : [])];
  }

  /** @override */
  async ready() {
    await this.term.see(/Type your message/);
    await sleep(2000);
  }

  /**
   * The prompt that was stopped can come back into the input.
   * @override
   */
  async abort() {
    await super.abort();
    await this.term.keys('C-e', 'C-u');
  }

  /** @param {number} turns */
  async undo(turns) {
    // Two presses of Escape open the menu, but a busy machine can make them too far apart.
    await until('the rewind menu', () => this.term.keys('Escape').then(() => this.term.shows(/Rewind Conversation/)));
    await this.term.keys(...Array(turns - 1).fill('Up'), 'Enter');
    await this.choose(/› Restore conversation only/);
    await sleep(1500);
    await this.term.keys('C-e', 'C-u');
  }

  /** @override */
  ids() {
    return this.store().flatMap((path) => (/chats\/[^/]+$/.test(path) ? basename(path, '.jsonl') : []));
  }

  store() {
    return filesUnder(`${ROOT}/projects`).filter((path) => /\.(jsonl|meta\.json)$/.test(path));
  }
}
