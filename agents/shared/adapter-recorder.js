import { execFileSync } from 'node:child_process';
import { CWD, until } from './home.js';
import { Recorder } from './recorder.js';

/** Plays the shared scenarios through an adapter, which says how one release of an agent is driven. */
export class AdapterRecorder extends Recorder {
  constructor(model, agent) {
    super(model);
    this.agent = agent;
  }

  get tool() {
    return this.agent.tools;
  }

  start() {
    // These agents name a project after its repository.
    const commit = 'git init -q && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm init';
    execFileSync('bash', ['-c', commit], { cwd: CWD });
    return this.agent.start();
  }

  stop() {
    return this.agent.stop();
  }

  screen() {
    return this.agent.screen?.() ?? '';
  }

  store() {
    return this.agent.store();
  }

  async create() {
    this.begin(await this.agent.create());
  }

  async use(session) {
    this.session = session;
    await this.agent.open(session.id);
  }

  async restart(agent = this.agent) {
    await this.agent.stop();
    this.agent = agent;
    await agent.start(this.session?.id);
  }

  async settle() {
    await until('the script to be played', () => this.model.queue.length === 0);
    await this.agent.idle();
    this.session.id ??= this.agent.id();
  }

  async turn(prompt, steps, { during, ...options } = {}) {
    this.script(prompt, steps);
    await this.agent.send(prompt, options);
    await during?.();
    await this.settle();
  }

  async undo(turns) {
    await this.agent.undo(turns);
    this.drop(turns);
  }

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

  async rename(title) {
    await this.agent.rename(title);
    this.session.title = title;
  }
}
