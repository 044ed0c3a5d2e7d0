// What a dashboard would do with the built product while an agent runs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { until } from './home.js';

/** @import * as Turntail from '../../packages/turntail/src/index.ts' */

export const DIST = '/opt/project/packages/turntail/dist';
/** Longer than the board takes to look at a register of processes again. */
const SETTLE_MS = 1500;

/**
 * Loaded late, since the command line imports the cases whether or not there is a build.
 * @returns {Promise<typeof Turntail>}
 */
const product = () => import(`${DIST}/index.js`);

/**
 * Follows a session on one subscription, until the sandbox ends.
 * @param {string} provider
 * @param {Turntail.SessionRef} ref
 */
export async function followSession(provider, ref) {
  const { applyUpdate, createFeed, createHistory } = await product();
  const reader = createHistory().reader(provider);
  const viewer = {
    reader,
    /** @type {readonly Turntail.Entry[]} */
    entries: [],
    /** @type {Turntail.Update[]} */
    updates: [],
    /** @param {(entry: Turntail.Entry) => unknown} test */
    last: (test) => until(`a last entry for which ${test}`, () => viewer.entries.slice(-1).find(test)),
    /**
     * Waits until it shows what a new reader finds in the session with this id.
     * @param {string} id
     */
    equalsColdRead: (id) =>
      until('the entries of a cold read', async () => {
        const cold = createHistory().reader(provider);
        const { entries } = await cold.page(id).finally(() => cold.close());
        return isDeepStrictEqual(viewer.entries, entries);
      }),
  };
  (async () => {
    for await (const update of createFeed().subscribe(reader, ref)) {
      viewer.updates.push(update);
      viewer.entries = applyUpdate(viewer.entries, update);
      const calls = viewer.entries.flatMap((entry) => (entry.role === 'assistant' ? entry.tools : []));
      assert.equal(new Set(calls.map(({ id }) => id)).size, calls.length, 'A call is shown twice.');
    }
  })();
  return viewer;
}

/**
 * Follows a provider's sessions with their cards, until the sandbox ends. It resolves once the list has opened.
 * @param {string} provider
 */
export async function followBoard(provider) {
  const { applySessionsUpdate, createFeed, createHistory } = await product();
  const board = {
    /** @type {readonly Turntail.Session[]} */
    sessions: [],
    /**
     * Every card that was sent, oldest first.
     * @type {Turntail.Latest[]}
     */
    cards: [],
    /** @type {Turntail.SessionEvent[]} */
    events: [],
    /**
     * Waits until the card at the top of the list has these fields, and is what a new reader finds.
     * @param {Partial<Turntail.Latest>} fields
     */
    async shows(fields) {
      const top = () => board.sessions[0]?.latest;
      const wanted = `the card ${JSON.stringify(fields)}`;
      const hasFields = () => isDeepStrictEqual(top(), { ...top(), ...fields });
      async function isShown() {
        if (!hasFields()) return false;
        const cold = createHistory().reader(provider);
        const { sessions } = await cold.sessions({ latest: true }).finally(() => cold.close());
        return isDeepStrictEqual(board.sessions, sessions) && hasFields();
      }
      await until(wanted, isShown).catch((cause) => {
        throw new Error(`The card is ${JSON.stringify(top())}.`, { cause });
      });
    },
    /** The kinds of the events since the last call. It waits first, so that a late one is among them. */
    async takeEvents() {
      await sleep(SETTLE_MS);
      return board.events.splice(0).map(({ kind }) => kind);
    },
    /**
     * Waits for the turn that ends with this reply. Its finish must be the only event since the last were taken.
     * @param {string} text
     */
    async finishesOnce(text) {
      await board.shows({ activity: 'idle', outcome: 'finished', text });
      assert.deepEqual(await board.takeEvents(), ['finished']);
    },
  };
  // Frequent looks give a state that lasts only between two of the agent's writes the most chances to show.
  const list = createFeed({ intervalMs: 10 }).sessions([createHistory().reader(provider)], { latest: true });
  let isOpen = false;
  (async () => {
    for await (const update of list) {
      isOpen = true;
      board.sessions = applySessionsUpdate(board.sessions, update);
      if (update.type !== 'change') continue;
      board.cards.push(...[...update.added, ...update.updated].flatMap(({ latest }) => latest ?? []));
      board.events.push(...(update.events ?? []));
      // The run's log has each change, for the report of a failure.
      console.log(JSON.stringify(update));
    }
  })();
  await until('the list to open', () => isOpen);
  return board;
}
