// Drives Codex through its terminal and `codex exec`.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkpoint } from '../shared/database.js';
import { CWD, filesUnder, HOME, packageOf, put } from '../shared/home.js';
import { startModel } from '../shared/model.js';
import { TerminalRecorder } from '../shared/terminal-recorder.js';
import * as responses from '../shared/wire/responses.js';

/** @import { Body, Step } from '../shared/types.ts' */

const ROOT = `${HOME}/.codex`;
const SETTINGS = {
  model: 'gpt-5.5',
  model_provider: 'scripted',
  model_instructions_file: `${HOME}/instructions.md`,
  approval_policy: 'on-request',
  sandbox_mode: 'danger-full-access',
  check_for_update_on_startup: false,
  'notice.model_migrations."gpt-5.5"': 'gpt-6-sol',
  'analytics.enabled': false,
  'feedback.enabled': false,
  'tui.animations': false,
  'skills.bundled.enabled': false,
  'features.daemon_auto_start': false,
  'features.daemon_updates': false,
  'features.plugins': false,
  'features.apps': false,
  'features.shell_snapshot': false,
  'model_providers.scripted.name': 'Scripted',
  'model_providers.scripted.env_key': 'SCRIPTED_KEY',
  'model_providers.scripted.request_max_retries': 0,
  'model_providers.scripted.stream_max_retries': 1,
  [`projects."${CWD}".trust_level`]: 'trusted',
};

const rollouts = () => [...filesUnder(`${ROOT}/sessions`), ...filesUnder(`${ROOT}/archived_sessions`)].sort();

/**
 * The native program rather than its launcher, so that a kill reaches it.
 * @param {string} release
 */
function nativeProgram(release) {
  const program = filesUnder(dirname(packageOf(release))).find((path) => /vendor\/.*\/codex$/.test(path));
  return program ?? assert.fail(`${release} has no native program.`);
}

/** @param {Body} body */
function aside({ input, text }) {
  const wantsSummary = /CONTEXT CHECKPOINT COMPACTION/.test(JSON.stringify(input?.slice(-2)));
  if (wantsSummary) return { text: 'CANARY_SUMMARY earlier work.' };
  return text?.format ? { text: '{"title":"Shop upkeep"}' } : undefined;
}

/** @param {{ release: string }} options */
export async function createRecorder({ release }) {
  const model = await startModel(responses, { aside, isSubagent: (_body, headers) => headers['x-openai-subagent'] });
  put(SETTINGS.model_instructions_file, 'You are a coding agent in a scripted test.\n');
  const recorder = new CodexRecorder(model, nativeProgram(release), { SCRIPTED_KEY: 'dummy-key-for-scripted-model' });
  recorder.settings();
  return recorder;
}

class CodexRecorder extends TerminalRecorder {
  /** Whether the case includes the state database. */
  keepState = false;

  /**
   * Runs another release from now on.
   * @param {string} release
   */
  set release(release) {
    this.program = nativeProgram(release);
  }

  /** @param {object} [more] */
  settings(more) {
    const all = { ...SETTINGS, 'model_providers.scripted.base_url': `${this.model.origin}/v1`, ...more };
    const lines = Object.entries(all).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
    put(`${ROOT}/config.toml`, lines.join(''));
  }

  /** @param {string[]} args */
  async open(...args) {
    if (!args.length) this.begin(undefined);
    this.launch(args);
    await this.term.see(/›.*~\/shop/s);
    await sleep(2000);
  }

  /** @override */
  async idle() {
    await super.idle();
    await this.adopt();
  }

  /**
   * @param {string[]} args
   * @param {string} prompt
   * @param {Step[]} steps
   */
  async exec(args, prompt, ...steps) {
    this.script(prompt, steps);
    await this.run(['exec', '--skip-git-repo-check', ...args, '-'], prompt);
    await this.adopt();
  }

  /** @param {number} turns */
  async rewind(turns) {
    await this.term.keys('Escape', 'Escape', ...Array(turns - 1).fill('Left'), 'Enter');
    await sleep(3000);
    await this.term.keys('C-e', 'C-u');
    this.drop(turns);
  }

  /** @override */
  ids() {
    return rollouts().flatMap((path) => /^rollout-.{19}-(.{36})/.exec(basename(path))?.[1] ?? []);
  }

  /**
   * Codex also stores the instructions of its mode, whether or not it sends them.
   * @override
   */
  prompts() {
    const stored = rollouts().map((path) => readFileSync(path, 'utf8'));
    const instructions = stored.join('').match(/(?<="developer_instructions":)"(?:[^"\\]|\\.)*"/g) ?? [];
    return [...super.prompts(), ...instructions.map((json) => JSON.parse(json))];
  }

  /** @override */
  store() {
    const databases = readdirSync(ROOT).filter((name) => this.keepState && /^state_\d+\.sqlite$/.test(name));
    const index = [`${ROOT}/session_index.jsonl`].filter((path) => existsSync(path));
    return [...rollouts(), ...index, ...databases.map((name) => checkpoint(`${ROOT}/${name}`))];
  }
}
