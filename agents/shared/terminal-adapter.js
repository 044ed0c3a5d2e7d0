import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CWD, until } from './home.js';
import { Terminal } from './terminal.js';

/** @import { Sending } from './types.ts' */

/** The common part of the adapters that type into a terminal. Each adds `args`, `ready`, `ids` and its own commands. */
export class TerminalAdapter {
  summarizesAside = true;
  commands = { exit: '/exit', clear: '/clear', rename: '/rename' };
  /** What the screen shows while a turn runs. */
  busy = /esc to interrupt/i;
  /** The key that holds a prompt back until the turn ends. */
  queueKey = 'Enter';
  /** @type {string | undefined} */
  session;
  /** @type {Terminal | undefined} */
  #term;
  /** @type {string[]} */
  #earlierIds = [];

  /**
   * With `headless`, each prompt goes through a process of its own, with no terminal.
   * @param {string} program
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(program, env, headless = false) {
    this.program = program;
    this.env = env;
    this.headless = headless;
  }

  /**
   * The arguments that resume `session`, or begin one if there is none.
   * @abstract
   * @param {boolean} _headless
   * @returns {string[]}
   */
  args(_headless) {
    return assert.fail('This adapter does not say how its agent is started.');
  }

  /**
   * Waits until a new terminal takes a prompt.
   * @abstract
   * @returns {Promise<void>}
   */
  ready() {
    return assert.fail('This adapter does not say when its agent is ready.');
  }

  /**
   * The ids of the stored sessions.
   * @abstract
   * @returns {string[]}
   */
  ids() {
    return assert.fail('This adapter does not say which sessions are stored.');
  }

  get term() {
    return this.#term ?? assert.fail('The agent has no terminal open.');
  }

  screen() {
    return this.#term?.screen();
  }

  async launch(args = this.args(false)) {
    this.#term = new Terminal([this.program, ...args], this.env);
    await this.ready();
  }

  /**
   * Runs the agent once, without a terminal.
   * @param {string[]} args
   */
  async run(args, input = '') {
    const running = promisify(execFile)(this.program, args, { cwd: CWD, env: { ...process.env, ...this.env } });
    running.child.stdin?.end(input);
    await running;
  }

  /** @param {string} [id] */
  async start(id) {
    this.session = id;
    if (id && !this.headless) await this.launch();
  }

  /** @param {boolean} [kill] */
  async stop(kill) {
    if (!this.#term) return;
    await (kill ? this.term.kill() : this.term.keys('C-u').then(() => this.term.enter(this.commands.exit)));
    await this.term.ended();
    this.#term = undefined;
  }

  closeTerminal() {
    this.term.close();
    this.#term = undefined;
  }

  /** The agent chooses a session's id, so `id` takes that of the next session to be stored. */
  expectNewSession() {
    this.#earlierIds = this.ids();
    this.session = undefined;
  }

  async id() {
    this.session ??= await until('a new session file', () => this.ids().find((id) => !this.#earlierIds.includes(id)));
    return this.session;
  }

  async create() {
    this.expectNewSession();
    if (this.#term) await this.term.enter(this.commands.clear).then(() => sleep(3000));
    return this.session;
  }

  /** @param {string} [id] */
  async open(id) {
    if (id === this.session) return;
    await this.stop();
    await this.start(id);
  }

  /**
   * @param {string} text
   * @param {Sending} [options]
   */
  async send(text, { headless = this.headless, delivery, picture } = {}) {
    if (headless) return this.stop().then(() => this.run(this.args(true), text));
    if (!this.#term) await this.launch();
    if (picture) await this.term.paste(`${CWD}/logo.png`).then(() => this.term.see(/Image #1/));
    await this.term.paste(text);
    await this.term.keys(delivery === 'queue' ? this.queueKey : 'Enter');
  }

  async idle() {
    if (!this.#term) return;
    await sleep(700);
    await until('the turn to end', () => !this.term.shows(this.busy));
  }

  abort() {
    return this.term.keys('Escape');
  }

  async compact() {
    await this.term.enter('/compact');
    await this.term.see(/compacted/i);
  }

  /** @param {string} title */
  async rename(title) {
    await this.term.enter(`${this.commands.rename} ${title}`);
    await sleep(1500);
  }

  /**
   * Waits for a menu, moves in it and confirms. A menu ignores keys at first.
   * @param {RegExp} menu
   * @param {string[]} moves
   */
  async choose(menu, ...moves) {
    await this.term.see(menu);
    await sleep(2000);
    await this.term.keys(...moves, 'Enter');
  }

  /**
   * @param {number} option
   * @param {string} label
   */
  answer(option, label) {
    return this.choose(new RegExp(`Use ${label}`), ...Array(option).fill('Down'));
  }
}
