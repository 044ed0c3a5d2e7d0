import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { CWD, until } from './home.js';
import { Script } from './script.js';

/** @import { Adapter, Model, ScriptedSession, Sending, Step } from './types.ts' */

/** Plays a script through an adapter, which says how one release of an agent is driven. */
export class Recorder extends Script {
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

  start() {
    // Some agents name a project after its repository.
    const commit = 'git init -q && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm init';
    execFileSync('bash', ['-c', commit], { cwd: CWD });
    return this.agent.start();
  }

  /** What the agent shows, for the report of a failure. */
  screen() {
    return this.agent.screen?.() ?? '';
  }

  /** Where the agent's own wording is to be found, so that it can be masked. */
  prompts() {
    return [...this.model.requests, ...(this.agent.storedPrompts?.() ?? [])];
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
    await until('the script to be played', () => !this.model.queue.length && !this.model.busy);
    await this.agent.idle();
    this.session.id ??= await this.agent.id?.();
  }

  /**
   * Starts a turn. `typed` is what the person types, where the agent shows the prompt in other words.
   * @param {string} prompt
   * @param {Step[]} steps
   * @param {Sending & { typed?: string }} [options]
   */
  async prompt(prompt, steps, { typed = prompt, ...options } = {}) {
    this.script(prompt, steps);
    await this.agent.send(typed, options);
  }

  /**
   * Plays a whole turn. `during` is what the person does while it runs.
   * @param {string} prompt
   * @param {Step[]} steps
   * @param {Sending & { typed?: string, during?(): unknown }} [options]
   */
  async turn(prompt, steps, { during, ...options } = {}) {
    await this.prompt(prompt, steps, options);
    await during?.();
    await this.settle();
  }

  /** @param {number} turns */
  async undo(turns) {
    await this.agent.undo(turns);
    if (this.agent.undoesInCopy) this.begin(await this.agent.id?.(), this.session.turns);
    this.drop(turns);
  }

  /** @param {string} text */
  async compact(text) {
    if (!this.agent.summarizesAside) this.model.queue.push({ text });
    this.noUsage();
    await this.agent.compact();
    await this.settle();
  }

  async fork() {
    assert(this.agent.fork, 'This adapter cannot fork a session.');
    this.begin(await this.agent.fork(), this.session.turns);
    await this.use(this.session);
  }

  /** @param {string} title */
  async rename(title) {
    await this.agent.rename(title);
    this.session.title = title;
  }
}
