// Drives Pi through its RPC mode.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CWD, filesUnder, HOME, programOf, put, until } from '../shared/home.js';
import { startModel } from '../shared/model.js';
import { Recorder } from '../shared/recorder.js';
import * as chat from '../shared/wire/chat.js';
import { PiTerminalRecorder } from './terminal-recorder.js';

/** @import { ScriptedSession, Step } from '../shared/types.ts' */

/**
 * What Pi prints, as far as it is looked at here.
 * @typedef {{ type: string, id?: string, method?: string, message?: unknown, success?: boolean, error?: string, data?: State }} Event
 * @typedef {{ sessionId?: string, sessionFile?: string }} State
 */

const FOLDER = `${HOME}/.pi/agent`;
const ENV = { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' };

export async function createRecorder({ terminal = false }) {
  // Compaction and branch summaries are the only requests without tools.
  const summary = { text: '## Goal\nCANARY_SUMMARY The person is working on the shop cart.' };
  const model = await startModel(chat, { aside: ({ tools }) => (tools?.length ? undefined : summary) });
  const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
  const models = [
    { id: 'scripted-1', reasoning: true, input: ['text', 'image'], contextWindow: 200000, maxTokens: 8192, cost },
  ];
  const lab = { baseUrl: `${model.origin}/v1`, api: 'openai-completions', apiKey: 'dummy', models };
  put(`${FOLDER}/models.json`, { providers: { lab } });
  put(`${FOLDER}/settings.json`, {
    defaultProvider: 'lab',
    defaultModel: 'scripted-1',
    defaultTools: ['+grep'],
    cacheWarming: 'off',
    compaction: { keepRecentTokens: 20 },
    retry: { baseDelayMs: 50 },
  });
  return terminal ? new PiTerminalRecorder(model, programOf('pi', 'pi'), ENV) : new PiRecorder(model);
}

class PiRecorder extends Recorder {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  /** @type {Event[]} */
  #events = [];
  #requests = 0;

  /** @param {string[]} args */
  async open(...args) {
    const flags = ['-e', `${import.meta.dirname}/lab-extension.js`, '--mode', 'rpc', ...args];
    const env = { ...process.env, ...ENV };
    this.#child = spawn(programOf('pi', 'pi'), flags, { cwd: CWD, env, stdio: ['pipe', 'pipe', 'inherit'] });
    let rest = '';
    // readline would also split at U+2028, which Pi writes raw.
    this.#child.stdout?.setEncoding('utf8').on('data', (chunk) => {
      const lines = `${rest}${chunk}`.split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) if (line.startsWith('{')) this.#receive(JSON.parse(line));
    });
    await this.follow();
  }

  /** @param {Event} event */
  #receive(event) {
    this.#events.push(event);
    // The only question is lab-extension.js's, about `rm`, and the person says no.
    if (event.method === 'confirm') this.#write({ type: 'extension_ui_response', id: event.id, confirmed: false });
  }

  /** @param {object} record */
  #write(record) {
    this.#child?.stdin?.write(`${JSON.stringify(record)}\n`);
  }

  /**
   * Points the truth at the session that Pi is now in.
   * @param {ScriptedSession['turns']} [inherited]
   */
  async follow(inherited) {
    const { sessionId, sessionFile } = (await this.send('get_state')) ?? assert.fail('Pi gave no state.');
    this.current = this.sessions.find(({ id }) => id === sessionId);
    if (!this.current) this.begin(sessionId, inherited);
    this.file = sessionFile;
  }

  /**
   * @override
   * @param {NodeJS.Signals} [signal]
   */
  async stop(signal) {
    if (!this.#child) return;
    if (signal) this.#child.kill(signal);
    else this.#child.stdin?.end();
    await once(this.#child, 'exit');
    this.#child = undefined;
  }

  /**
   * @param {string} type
   * @param {object} [fields]
   */
  async send(type, fields) {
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

  /**
   * Starts a turn. `shown` is the prompt as Pi displays it.
   * @param {string} message
   * @param {Step[]} steps
   * @param {{ shown?: string }} [options]
   */
  async prompt(message, steps, { shown = message, ...fields } = {}) {
    this.#events = [];
    this.script(shown, steps);
    await this.send('prompt', { message, ...fields });
  }

  /**
   * @param {string} message
   * @param {Step[]} steps
   * @param {{ shown?: string }} [options]
   */
  async turn(message, steps, options) {
    await this.prompt(message, steps, options);
    await this.idle();
  }

  abort() {
    return this.send('abort');
  }

  idle() {
    return this.seen('agent_settled');
  }

  /**
   * Moves the leaf to just before an earlier prompt, as /tree does.
   * @param {number} turns
   */
  async rewind(turns, summarize = false) {
    this.#events = [];
    await this.send('prompt', { message: `/rewind-to ${turns} ${summarize ? 'summarize' : ''}` });
    await this.seen(({ message }) => message === 'rewound');
    this.drop(turns);
  }

  /** @override */
  store() {
    return filesUnder(`${FOLDER}/sessions`);
  }
}
