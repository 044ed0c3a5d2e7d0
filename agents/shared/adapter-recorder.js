import { execFileSync } from 'node:child_process';
import { CWD, until } from './home.js';
import { Recorder } from './recorder.js';

/** @import { Adapter, Model, ScriptedSession, Sending, Step } from './types.ts' */

/** Plays the shared scenarios through an adapter, which says how one release of an agent is driven. */
export class AdapterRecorder extends Recorder {
  /**
   * @param {Model} model
   * @param {Adapter} agent
   */
  constructor(model, agent) {
    super(model);
    this.agent = agent;
  }

  get tool() {
    return this.agent.tools;
  }

  /** @override */
  start() {
    // These agents name a project after its repository.
    const commit = 'git init -q && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm init';
    execFileSync('bash', ['-c', commit], { cwd: CWD });
    return this.agent.start();
  }

  /** @override */
  stop() {
    return this.agent.stop();
  }

  /** @override */
  screen() {
    return this.agent.screen?.() ?? '';
  }

  /** @override */
  store() {
    return this.agent.store();
  }

  async create() {
    this.begin(await this.agent.create());
  }

  /** @param {ScriptedSession} session */
  async use(session) {
    this.session = session;
    await this.agent.open(session.id);
  }

  async restart(agent = this.agent) {
    await this.agent.stop();
    this.agent = agent;
    await agent.start(this.current?.id);
  }

  async settle() {
    await until('the script to be played', () => this.model.queue.length === 0);
    await this.agent.idle();
    this.session.id ??= this.agent.id?.();
  }

  /**
   * @param {string} prompt
   * @param {Step[]} steps
   * @param {Sending & { during?(): unknown }} [options]
   */
  async turn(prompt, steps, { during, ...options } = {}) {
    this.script(prompt, steps);
    await this.agent.send(prompt, options);
    await during?.();
    await this.settle();
  }

  /** @param {number} turns */
  async undo(turns) {
    await this.agent.undo(turns);
    this.drop(turns);
  }

  /** @param {string} text */
  async compact(text) {
    this.model.queue.push({ text });
    this.noUsage();
    await this.agent.compact();
    await this.settle();
  }

  async fork() {
    this.begin(await this.agent.fork(), this.session.turns);
    await this.use(this.session);
  }

  /** @param {string} title */
  async rename(title) {
    await this.agent.rename(title);
    this.session.title = title;
  }
}
