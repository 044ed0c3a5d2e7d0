// Random writes, undos, restamps and restarts. At each check the board and the copies must equal cold reads, and the
// events must be those that a model of the sessions expects.
import { utimesSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFeed } from '../src/index.ts';
import { agents, board } from './board-rig.ts';
import { Copy, compact, feedOnFakeClock, pass, prompt, readAll, reply, tool, undo } from './rig.ts';

/** Fewer than the sessions, so that some leave the list and come back. */
const LIMIT = 2;
const MAX_SESSIONS = 4;
const KINDS = [
  'step',
  'step',
  'step',
  'tool',
  'turn',
  'turn',
  'undo',
  'compact',
  'start',
  'restamp',
  'check',
  'check',
  'check',
  'restart',
];
const commands = fc.array(fc.tuple(fc.constantFrom(...KINDS), fc.nat(MAX_SESSIONS - 1)), {
  minLength: 25,
  maxLength: 40,
});

/** A session, and what its turns are: `open`, `finished`, or `unannounced` if it finished since the last check. */
function modelOf(session) {
  const turns = ['open'];
  /** No undo reaches past a compaction. */
  let fixed = 1;
  let count = 0;
  const isOpen = () => turns.at(-1) === 'open';
  const model = {
    ...session,
    copy: new Copy(),
    step() {
      session.write(isOpen() ? reply(`Reply ${++count}`) : prompt(`Prompt ${++count}`));
      if (isOpen()) turns.splice(-1, 1, 'unannounced');
      else turns.push('open');
    },
    tool: () => isOpen() && session.write(tool({ command: `make ${++count}`, output: 'ok' })),
    turn() {
      model.step();
      model.step();
    },
    undo() {
      if (isOpen() || turns.length <= fixed) return;
      const taken = Math.min(1 + (count % 2), turns.length - fixed);
      session.write(undo(taken, `Instead ${++count}`));
      turns.splice(-taken, taken, 'open');
    },
    compact() {
      if (isOpen()) return;
      session.write(compact());
      fixed = turns.length;
    },
    restamp() {
      for (const path of session.files()) utimesSync(path, new Date(), new Date());
    },
    takeEvents() {
      const events = turns.flatMap((turn) => (turn === 'unannounced' ? [[session.id, 'finished']] : []));
      for (const [index, turn] of turns.entries()) if (turn === 'unannounced') turns[index] = 'finished';
      return events;
    },
  };
  return model;
}

test.for(['claude', 'codex', 'pi', 'opencode', 'hermes'])(
  "%s's board, events and copies agree with cold reads",
  { timeout: 600_000 },
  async (provider) => {
    feedOnFakeClock();
    let announced = 0;

    async function holds(plan) {
      const home = agents(provider);
      const sessions = [0, 1, 2].map((index) => modelOf(home.start(prompt(`Task ${index}`))));
      let [feed, reader, viewer] = [];

      async function restart() {
        feed?.close();
        reader?.close();
        [feed, reader] = [createFeed({ watch: false }), home.reader()];
        viewer = board(feed.sessions(reader, { latest: true, limit: LIMIT }));
        await pass(0);
        for (const session of sessions) session.takeEvents();
      }

      async function check() {
        await pass();
        await pass();
        const cold = home.reader();
        expect(viewer.error).toBeUndefined();
        expect(viewer.entries).toEqual((await cold.sessions({ latest: true, limit: LIMIT })).sessions);
        const expected = sessions.flatMap((session) => session.takeEvents());
        expect(viewer.takeEvents().sort()).toEqual(expected.sort());
        announced += expected.length;
        for (const { id, copy } of sessions) {
          await copy.update(reader, id);
          expect(copy.entries).toEqual(await readAll(cold, id));
        }
        cold.close();
      }

      try {
        await restart();
        for (const [kind, index] of plan) {
          if (kind === 'check') await check();
          else if (kind === 'restart') await restart();
          else if (kind !== 'start') sessions[index % sessions.length][kind]();
          else if (sessions.length < MAX_SESSIONS) sessions.push(modelOf(home.start(prompt('A new task'))));
        }
        await check();
      } finally {
        feed.close();
      }
    }

    const { TURNTAIL_SEED = 1, TURNTAIL_RUNS = 10 } = process.env;
    const options = { seed: Number(TURNTAIL_SEED), numRuns: Number(TURNTAIL_RUNS), includeErrorInReport: true };
    await fc.assert(fc.asyncProperty(commands, holds), { ...options, endOnFailure: true });
    expect(announced).toBeGreaterThan(0);
  },
);
