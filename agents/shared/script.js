import assert from 'node:assert/strict';
import { CWD } from './home.js';

/** @import { Call, Expected, Model, ScriptedSession, Step, Usage } from './types.ts' */

/**
 * A scripted call, with what the person should see of it.
 * @param {string} name
 * @param {unknown} input
 * @param {Expected} [expected]
 * @returns {Call}
 */
export const tool = (name, input, expected) => ({ name, input, ...expected });

/**
 * A call whose input the person should see to hold `inputHas`.
 * @param {string} name
 * @param {unknown} input
 * @param {string | undefined} inputHas
 * @param {Expected} [expected]
 */
export const call = (name, input, inputHas, expected) => tool(name, input, { inputHas, ...expected });

/** @param {Call} call */
const trueCall = ({ name, status = 'ok', inputHas, outputHas }) => ({ name, status, inputHas, outputHas });
/** @param {Step} step */
const isWhole = ({ unseen, usage, tools = [] }) =>
  usage && !unseen && tools.every(({ status }) => status !== 'unfinished');

/** Feeds the model its steps, and keeps the truth from those alone, never from the store. */
export class Script {
  /** @type {ScriptedSession[]} */
  sessions = [];
  /** @type {ScriptedSession | undefined} */
  current;

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
  }

  /** The session that the script is in. */
  get session() {
    return this.current ?? assert.fail('No session has begun.');
  }

  set session(session) {
    this.current = session;
  }

  /**
   * Starts a session in the truth. A fork passes the turns that it inherits.
   * @template {string | undefined} Id
   * @param {Id} id
   * @param {ScriptedSession['turns']} [inherited]
   */
  begin(id, inherited) {
    this.session = { id, cwd: CWD, turns: structuredClone(inherited ?? []), steps: [], isCounted: !inherited };
    this.sessions.push(this.session);
    return id;
  }

  /**
   * Queues a turn's steps and notes it.
   * @param {string} prompt
   * @param {Step[]} steps
   */
  script(prompt, steps) {
    this.model.queue.push(...steps);
    this.session.steps.push(...steps);
    const seen = steps.filter((step) => !step.unseen);
    const calls = seen.flatMap((step) => step.tools ?? []);
    const inner = calls.flatMap((call) => call.inner ?? []);
    this.session.turns.push({
      prompt,
      replies: seen.flatMap(({ text, unstored }) => (text && !unstored ? text : [])),
      tools: calls.map(trueCall),
      inner: inner.length ? inner.map(trueCall) : undefined,
    });
  }

  /**
   * Takes the last turns off the branch.
   * @param {number} turns
   */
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
      /** @param {keyof Usage} kind */
      const sum = (kind) => steps.reduce((total, { usage }) => total + (usage?.[kind] ?? 0), 0);
      const usage =
        isCounted && steps.every(isWhole)
          ? { input: sum('input'), output: sum('output'), cached: sum('cached') }
          : undefined;
      return { id, cwd, title, turns, usage };
    });
  }
}
