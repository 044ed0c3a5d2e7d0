// Drives Claude Code through its terminal and its print mode.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CWD, filesUnder, HOME, programOf, put } from '../shared/home.js';
import { startModel } from '../shared/model.js';
import { TerminalRecorder } from '../shared/terminal-recorder.js';
import * as messages from '../shared/wire/messages.js';

/** @import { Body, Step } from '../shared/types.ts' */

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

/** @param {Body} body */
function aside(body) {
  const wantsSummary = /create a detailed summary/.test(JSON.stringify(body.messages?.slice(-2)));
  if (wantsSummary) return { text: '<summary>CANARY_SUMMARY earlier work.</summary>' };
  return body.tools?.length ? undefined : { text: '{"title":"Shop upkeep"}' };
}

export async function createRecorder() {
  /** @param {Body} body */
  const isSubagent = (body) => JSON.stringify(body.messages?.[0]).includes('SUBTASK:');
  const model = await startModel(messages, { aside, isSubagent });
  const env = { ...ENV, ANTHROPIC_BASE_URL: model.origin };
  put(`${HOME}/.claude.json`, {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    projects: { [CWD]: { hasTrustDialogAccepted: true } },
  });
  const allow = ['Bash', 'Read', 'Edit', 'Grep', 'Glob', 'Agent'];
  const permissions = { defaultMode: 'default', allow, ask: ['Bash(rm *)'], deny: ['Bash(git push *)'] };
  put(`${HOME}/.claude/settings.json`, { model: 'claude-sonnet-4-6', prefersReducedMotion: true, env, permissions });
  return new ClaudeRecorder(model, programOf('claude', 'claude'), env);
}

class ClaudeRecorder extends TerminalRecorder {
  tools = 'Bash,Read';

  /** The transcript stores the system prompt and tool schemas several times over, so both are kept short. */
  get #flags() {
    return ['--system-prompt', 'You are a coding agent in a scripted test.', '--tools', this.tools];
  }

  /** The flags that start a session whose id is known. */
  fresh() {
    return ['--session-id', this.begin(randomUUID())];
  }

  /** @param {string[]} args */
  async open(...args) {
    this.launch([...(args.length ? args : this.fresh()), ...this.#flags]);
    await this.term.see(/❯/);
    await sleep(1500);
    if (this.term.shows(/Make auto mode your default/)) await this.term.keys('Escape').then(() => sleep(1000));
  }

  /**
   * @param {string[]} args
   * @param {string} prompt
   * @param {Step[]} steps
   */
  print(args, prompt, ...steps) {
    this.script(prompt, steps);
    return this.run(['-p', ...args, ...this.#flags], prompt);
  }

  /** @param {number} turns */
  async rewind(turns) {
    await this.term.enter('/rewind');
    await this.term.see(/Rewind/);
    await this.term.keys(...Array(turns).fill('Up'), 'Enter');
    await this.term.see(/Restore conversation/);
    await this.term.keys('Enter');
    await sleep(1500);
    await this.term.keys('C-e', 'C-u');
    this.drop(turns);
  }

  /**
   * A turn whose every retry fails.
   * @param {string} prompt
   * @param {number} status
   * @param {string} message
   */
  async failedTurn(prompt, status, message) {
    this.model.outage = { status, message };
    this.script(prompt, []);
    await this.term.enter(prompt);
    await this.term.see(new RegExp(`API Error[^\\n]*${message}`));
    await this.idle();
    this.model.outage = undefined;
  }

  /** @override */
  ids() {
    return this.store().flatMap((path) => (/shop\/[^/]+\.jsonl$/.test(path) ? basename(path, '.jsonl') : []));
  }

  /**
   * Records reach the disk in batches, about 200 ms late.
   * @override
   */
  stop() {
    return sleep(400);
  }

  /** @override */
  store() {
    return filesUnder(`${HOME}/.claude/projects`).filter((path) => !path.includes('/memory/'));
  }
}
