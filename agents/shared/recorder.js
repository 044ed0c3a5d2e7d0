import { CWD } from './home.js';

/** A scripted call, with what the person should see of it: `status`, `inputHas`, `outputHas` and `inner` calls. */
export const tool = (name, input, expected) => ({ name, input, ...expected });

const trueCall = ({ name, status = 'ok', inputHas, outputHas }) => ({ name, status, inputHas, outputHas });
const isWhole = ({ unseen, usage, tools = [] }) =>
  usage && !unseen && tools.every(({ status }) => status !== 'unfinished');

/** Keeps the truth from the script alone, never from the store. Each agent's recorder adds `store()`. */
export class Recorder {
  sessions = [];

  constructor(model) {
    this.model = model;
  }

  /** Starts a session in the truth. A fork passes the turns that it inherits. */
  begin(id, inherited) {
    this.session = { id, cwd: CWD, turns: structuredClone(inherited ?? []), steps: [], isCounted: !inherited };
    this.sessions.push(this.session);
    return id;
  }

  /** Queues a turn's steps and notes it. An `unseen` step is no part of it, and an `unstored` one's text is lost. */
  script(prompt, steps) {
    this.model.queue.push(...steps);
    this.session.steps.push(...steps);
    const seen = steps.filter((step) => !step.unseen);
    const calls = seen.flatMap((step) => step.tools ?? []);
    const inner = calls.flatMap((call) => call.inner ?? []);
    this.session.turns.push({
      prompt,
      replies: seen.filter((step) => step.text && !step.unstored).map((step) => step.text),
      tools: calls.map(trueCall),
      inner: inner.length ? inner.map(trueCall) : undefined,
    });
  }

  /** Takes the last turns off the branch. */
  drop(turns) {
    this.session.turns.splice(-turns);
    this.noUsage();
  }

  /** Totals are given only where "each response once" has a single meaning. */
  noUsage() {
    this.session.isCounted = false;
  }

  truth() {
    return this.sessions.map(({ id, cwd, title, turns, steps, isCounted }) => {
      const sum = (kind) => steps.reduce((total, { usage }) => total + usage[kind], 0);
      const usage =
        isCounted && steps.every(isWhole)
          ? { input: sum('input'), output: sum('output'), cached: sum('cached') }
          : undefined;
      return { id, cwd, title, turns, usage };
    });
  }

  /** Where the agent's own wording is to be found, so that it can be masked. */
  prompts() {
    return this.model.requests;
  }

  /** What the agent shows, for the report of a failure. */
  screen() {
    return '';
  }

  /** Ends the agent, if it is still running. */
  async stop() {}
}
