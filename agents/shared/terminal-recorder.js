import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CWD, until } from './home.js';
import { Recorder } from './recorder.js';
import { Terminal } from './terminal.js';

/** @import { Model, Step } from './types.ts' */

/** What the agents that are typed to share. Each adds `open()`. */
export class TerminalRecorder extends Recorder {
  /** @type {Terminal | undefined} */
  #term;

  /**
   * @param {Model} model
   * @param {string} program
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(model, program, env) {
    super(model);
    this.program = program;
    this.env = env;
  }

  get term() {
    return this.#term ?? assert.fail('The agent has not been opened.');
  }

  /**
   * Starts the agent in a new terminal.
   * @param {string[]} args
   */
  launch(args) {
    this.#term = new Terminal([this.program, ...args], this.env);
  }

  /**
   * The ids of the stored sessions.
   * @returns {string[]}
   */
  ids() {
    return [];
  }

  /** @override */
  screen() {
    return this.#term?.screen() ?? '';
  }

  /**
   * @param {string} prompt
   * @param {Step[]} steps
   */
  async turn(prompt, ...steps) {
    this.script(prompt, steps);
    await this.term.enter(prompt);
    await this.idle();
  }

  async idle() {
    await until('the script to be used up', () => !this.model.queue.length && !this.model.busy);
    await sleep(700);
    await until('the turn to end', () => !this.term.shows(/esc to interrupt/i));
  }

  /** Gives a session whose id the agent chose the name of the new file. */
  async adopt() {
    /** @param {string} id */
    const isNew = (id) => !this.sessions.some((session) => session.id === id);
    this.session.id ??= await until('a new session file', () => this.ids().find(isNew));
  }

  async compact() {
    this.noUsage();
    await this.term.enter('/compact');
    await this.term.see(/compacted/i);
    await this.idle();
  }

  /** @param {string} title */
  async rename(title) {
    await this.term.enter(`/rename ${title}`);
    await sleep(1500);
    this.session.title = title;
  }

  async quit() {
    await this.term.keys('C-u');
    await this.term.enter('/exit');
    await this.term.ended();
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
}
