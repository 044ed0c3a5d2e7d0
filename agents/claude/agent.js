// Drives Claude Code through its terminal and its print mode.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, filesUnder, HOME, programOf, put } from '../shared/home.js';
import { call } from '../shared/script.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';

/** @import { Tools } from '../shared/types.ts' */

const KEY = 'dummy-key-for-scripted-model';
const ENV = {
  ANTHROPIC_API_KEY: KEY,
  DISABLE_AUTOUPDATER: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_ERROR_REPORTING: '1',
  ENABLE_TOOL_SEARCH: 'false',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
  CLAUDE_CODE_MAX_RETRIES: '2',
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
};

/**
 * Writes the settings, and gives the environment to run in.
 * @param {string} url
 */
export function configure(url) {
  const env = { ...ENV, ANTHROPIC_BASE_URL: url };
  put(`${HOME}/.claude.json`, {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    projects: { [CWD]: { hasTrustDialogAccepted: true } },
  });
  const allow = ['Bash', 'Read', 'Edit', 'Grep', 'Glob', 'Agent'];
  const permissions = { defaultMode: 'default', allow, ask: ['Bash(rm *)'], deny: ['Bash(git push *)'] };
  put(`${HOME}/.claude/settings.json`, { model: 'claude-sonnet-4-6', prefersReducedMotion: true, env, permissions });
  return env;
}

/** @type {Tools} */
const TOOLS = {
  shell: (command, expected) =>
    call('Bash', { command, description: 'Run a command' }, command.split(/["\n]/)[0], expected),
  // Claude Code's error for a missing file does not name the file.
  read: (file, expected) =>
    call('Read', { file_path: `${CWD}/${file}` }, file, {
      ...expected,
      ...(expected?.status === 'error' && { outputHas: 'does not exist' }),
    }),
  grep: (pattern, expected) => call('Grep', { pattern, output_mode: 'content' }, pattern, expected),
  edit: (file, old_string, new_string, expected) =>
    call('Edit', { file_path: `${CWD}/${file}`, old_string, new_string }, new_string, expected),
  todo: (items) =>
    call(
      'TodoWrite',
      { todos: items.map(([content, status]) => ({ content, status, activeForm: content })) },
      items[0]?.[0],
    ),
  ask(question, labels, expected) {
    const options = labels.map((label) => ({ label, description: `Use ${label}` }));
    return call(
      'AskUserQuestion',
      { questions: [{ question, header: 'Choice', multiSelect: false, options }] },
      question,
      expected,
    );
  },
  subagent: (prompt, expected) =>
    call(
      'Agent',
      { description: 'Helper task', prompt, subagent_type: 'general-purpose', run_in_background: false },
      prompt,
      expected,
    ),
};

export class Claude extends TerminalAdapter {
  tools = TOOLS;

  /**
   * @param {NodeJS.ProcessEnv} env
   * @param {{ toolNames?: string, headless?: boolean }} options
   */
  constructor(env, { toolNames = 'Bash,Read', headless }) {
    super(programOf('claude', 'claude'), env, headless);
    // The transcript stores the system prompt and tool schemas several times over, so both are kept short.
    this.flags = ['--system-prompt', 'You are a coding agent in a scripted test.', '--tools', toolNames];
  }

  /**
   * @override
   * @param {boolean} headless
   */
  args(headless) {
    return [...(headless ? ['-p'] : []), ...(this.session ? ['--resume', this.session] : []), ...this.flags];
  }

  /** @override */
  async ready() {
    await this.term.see(/❯/);
    await sleep(1500);
    if (this.term.shows(/Make auto mode your default/)) await this.term.keys('Escape').then(() => sleep(1000));
  }

  /**
   * Records reach the disk in batches, about 200 ms late.
   * @override
   * @param {boolean} [kill]
   */
  async stop(kill) {
    await sleep(400);
    await super.stop(kill);
  }

  /** @param {number} turns */
  async undo(turns) {
    await this.term.enter('/rewind');
    await this.term.see(/Rewind/);
    await this.term.keys(...Array(turns).fill('Up'), 'Enter');
    await this.term.see(/Restore conversation/);
    await this.term.keys('Enter');
    await sleep(1500);
    await this.term.keys('C-e', 'C-u');
  }

  async fork() {
    this.expectNewSession();
    await this.term.enter('/branch');
    const id = await this.id();
    await sleep(2500);
    return id;
  }

  approve() {
    return this.choose(/Do you want/);
  }

  reject() {
    return this.choose(/Do you want/, 'Up');
  }

  /** @override */
  ids() {
    return this.store().flatMap((path) => (/shop\/[^/]+\.jsonl$/.test(path) ? basename(path, '.jsonl') : []));
  }

  store() {
    return filesUnder(`${HOME}/.claude/projects`).filter((path) => !path.includes('/memory/'));
  }
}
