// Drives Codex through its terminal and `codex exec`.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkpoint } from '../shared/database.js';
import { CWD, filesUnder, HOME, packageOf, put } from '../shared/home.js';
import { call } from '../shared/script.js';
import { TerminalAdapter } from '../shared/terminal-adapter.js';

/** @import { Tools } from '../shared/types.ts' */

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

/**
 * @param {string} url
 * @param {object} [more]
 */
export function configure(url, more) {
  const all = { ...SETTINGS, 'model_providers.scripted.base_url': url, ...more };
  const lines = Object.entries(all).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  put(`${ROOT}/config.toml`, lines.join(''));
  put(SETTINGS.model_instructions_file, 'You are a coding agent in a scripted test.\n');
}

/**
 * The patch that replaces some text in a file of the project, as that file now is.
 * @param {string} file
 * @param {string} before
 * @param {string} after
 */
export function patch(file, before, after) {
  const lines = readFileSync(`${CWD}/${file}`, 'utf8').split('\n');
  const line = lines.find((each) => each.includes(before)) ?? assert.fail(`${file} does not hold ${before}.`);
  return `*** Begin Patch\n*** Update File: ${file}\n@@\n-${line}\n+${line.replace(before, after)}\n*** End Patch\n`;
}

/** @type {Tools} */
const TOOLS = {
  shell: (cmd, expected) => call('exec_command', { cmd, yield_time_ms: 30000 }, cmd.split(/["\n]/)[0], expected),
  read: (file, expected) => TOOLS.shell(`cat ${file}`, expected),
  grep: (pattern, expected) => TOOLS.shell(`grep -n ${pattern} *`, expected),
  edit: (file, before, after, expected) => call('apply_patch', patch(file, before, after), after, expected),
  todo: (items) => call('update_plan', { plan: items.map(([step, status]) => ({ step, status })) }, items[0]?.[0]),
  ask(question, labels, expected) {
    const options = labels.map((label) => ({ label, description: `Use ${label}` }));
    return call(
      'request_user_input',
      { questions: [{ id: 'choice', header: 'Choice', question, options }] },
      question,
      expected,
    );
  },
};

export class Codex extends TerminalAdapter {
  tools = TOOLS;
  dropsAbortedText = true;
  /** @override */
  queueKey = 'Tab';

  /**
   * `keepState` includes the state database in the case.
   * @param {{ release: string, headless?: boolean, keepState?: boolean }} options
   */
  constructor({ release, headless, keepState }) {
    super(nativeProgram(release), { SCRIPTED_KEY: 'dummy-key-for-scripted-model' }, headless);
    this.keepState = keepState;
  }

  /**
   * @override
   * @param {boolean} headless
   */
  args(headless) {
    const resume = this.session ? ['resume', this.session] : [];
    return headless ? ['exec', ...resume, '-'] : resume;
  }

  /** @override */
  async ready() {
    await this.term.see(/›.*~\/shop/s);
    await sleep(2000);
  }

  /** @param {number} turns */
  async undo(turns) {
    await this.term.keys('Escape', 'Escape', ...Array(turns - 1).fill('Left'), 'Enter');
    await sleep(3000);
    await this.term.keys('C-e', 'C-u');
  }

  async fork() {
    const original = await this.id();
    await this.stop();
    this.expectNewSession();
    await this.launch(['fork', original]);
    return this.session;
  }

  reject() {
    return this.choose(/Would you like/, 'Up');
  }

  /** @override */
  ids() {
    return rollouts().flatMap((path) => /^rollout-.{19}-(.{36})/.exec(basename(path))?.[1] ?? []);
  }

  /** Codex stores the instructions of its mode, whether or not it sends them. */
  storedPrompts() {
    const stored = rollouts().map((path) => readFileSync(path, 'utf8'));
    const instructions = stored.join('').match(/(?<="developer_instructions":)"(?:[^"\\]|\\.)*"/g) ?? [];
    return instructions.map((json) => JSON.parse(json));
  }

  store() {
    const databases = readdirSync(ROOT).filter((name) => this.keepState && /^state_\d+\.sqlite$/.test(name));
    const index = [`${ROOT}/session_index.jsonl`].filter((path) => existsSync(path));
    return [...rollouts(), ...index, ...databases.map((name) => checkpoint(`${ROOT}/${name}`))];
  }
}
