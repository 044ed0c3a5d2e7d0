// Drives Pi through its RPC mode.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CWD, filesUnder, HOME, PNG, programOf, put, until } from '../shared/home.js';
import { call } from '../shared/script.js';

/** @import { Sending, Tools } from '../shared/types.ts' */

/**
 * What Pi prints, as far as it is looked at here.
 * @typedef {{ type: string, id?: string, method?: string, message?: unknown, success?: boolean, error?: string, data?: State }} Event
 * @typedef {{ sessionId?: string, messages?: { entryId: string }[] }} State
 */

const FOLDER = `${HOME}/.pi/agent`;
export const ENV = { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' };

/** @param {string} url */
export function configure(url) {
  const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
  const models = [
    { id: 'scripted-1', reasoning: true, input: ['text', 'image'], contextWindow: 200000, maxTokens: 8192, cost },
  ];
  const lab = { baseUrl: url, api: 'openai-completions', apiKey: 'dummy', models };
  put(`${FOLDER}/models.json`, { providers: { lab } });
  put(`${FOLDER}/settings.json`, {
    defaultProvider: 'lab',
    defaultModel: 'scripted-1',
    defaultTools: ['+grep'],
    cacheWarming: 'off',
    compaction: { keepRecentTokens: 20 },
    retry: { baseDelayMs: 50 },
  });
}

/** @type {Tools} */
export const TOOLS = {
  shell: (command, expected) => call('bash', { command }, command.split(/["\n]/)[0], expected),
  read: (path, expected) => call('read', { path }, path, expected),
  grep: (pattern, expected) => call('grep', { pattern, path: '.' }, pattern, expected),
  edit: (path, oldText, newText, expected) => call('edit', { path, edits: [{ oldText, newText }] }, path, expected),
  subagent: (task, expected) => call('subagent', { agent: 'scout', task }, task, expected),
};

export const sessionFiles = () => filesUnder(`${FOLDER}/sessions`);

/** @param {string | undefined} id */
export const fileOf = (id) =>
  sessionFiles().find((path) => path.endsWith(`_${id}.jsonl`)) ?? assert.fail(`Pi has not stored the session ${id}.`);

export class Pi {
  tools = TOOLS;
  store = sessionFiles;
  summarizesAside = true;
  continuesAfterDenial = true;
  storesStopsAsErrors = true;
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  /** @type {Event[]} */
  #events = [];
  #requests = 0;
  /** @type {string | undefined} */
  #session;

  /** @param {string[]} [flags] */
  constructor(flags = []) {
    this.flags = ['-e', `${import.meta.dirname}/lab-extension.js`, '--mode', 'rpc', ...flags];
  }

  /** @param {string[]} args */
  #launch(args) {
    const env = { ...process.env, ...ENV };
    this.#child = spawn(programOf('pi', 'pi'), [...this.flags, ...args], {
      cwd: CWD,
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    let rest = '';
    // readline would also split at U+2028, which Pi writes raw.
    this.#child.stdout?.setEncoding('utf8').on('data', (chunk) => {
      const lines = `${rest}${chunk}`.split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) if (line.startsWith('{')) this.#events.push(JSON.parse(line));
    });
  }

  /** @param {object} record */
  #write(record) {
    this.#child?.stdin?.write(`${JSON.stringify(record)}\n`);
  }

  /**
   * @param {string} type
   * @param {object} [fields]
   */
  async request(type, fields) {
    const id = `r${++this.#requests}`;
    this.#write({ id, type, ...fields });
    const reply = await this.seen((event) => event.type === 'response' && event.id === id);
    if (!reply.success) throw new Error(`${type}: ${reply.error}`);
    return reply.data;
  }

  /**
   * Waits for an event, of a type or that passes a test, since the last prompt.
   * @param {string | ((event: Event) => boolean)} test
   */
  seen(test) {
    return until(test, () => this.#events.find(typeof test === 'string' ? ({ type }) => type === test : test));
  }

  /** Asks Pi which session it is now in. */
  async id() {
    this.#session = (await this.request('get_state'))?.sessionId;
    return this.#session ?? assert.fail('Pi named no session.');
  }

  file() {
    return fileOf(this.#session);
  }

  /** @param {string} [id] */
  async start(id) {
    if (!id) return;
    this.#launch(['--session', id]);
    await this.id();
  }

  /** @param {boolean} [kill] */
  async stop(kill) {
    if (!this.#child) return;
    if (kill) this.#child.kill('SIGKILL');
    else this.#child.stdin?.end();
    await once(this.#child, 'exit');
    this.#child = undefined;
  }

  async create() {
    if (this.#child) await this.request('new_session');
    else this.#launch([]);
    return this.id();
  }

  /** @param {string} [id] */
  async open(id) {
    if (this.#child && id === this.#session) return;
    await this.stop();
    await this.start(id);
  }

  /**
   * @param {string} message
   * @param {Sending} [options]
   */
  send(message, { delivery, picture } = {}) {
    if (delivery) return this.request(delivery === 'steer' ? 'steer' : 'follow_up', { message });
    this.#events = [];
    const images = picture ? [{ type: 'image', data: PNG, mimeType: 'image/png' }] : undefined;
    return this.request('prompt', { message, images });
  }

  idle() {
    return this.seen('agent_settled');
  }

  abort() {
    return this.request('abort');
  }

  compact() {
    return this.request('compact');
  }

  /** @param {string} name */
  rename(name) {
    return this.request('set_session_name', { name });
  }

  async fork() {
    await this.request('clone');
    return this.id();
  }

  /**
   * Moves the leaf to just before an earlier prompt, as /tree does.
   * @param {number} turns
   */
  async undo(turns, summarize = false) {
    await this.send(`/rewind-to ${turns} ${summarize ? 'summarize' : ''}`);
    await this.seen(({ message }) => message === 'rewound');
  }

  /** Says no to lab-extension.js, which asks before `rm`. */
  async reject() {
    const { id } = await this.seen(({ method }) => method === 'confirm');
    this.#write({ type: 'extension_ui_response', id, confirmed: false });
  }
}
