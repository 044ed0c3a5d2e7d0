// The model is a cold read. Whatever the store and the viewers do, each client store holds its newest entries
// whenever it has caught up, and all of them once it has paged back to the start.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createStore } from '../src/client/index.ts';
import * as rig from './rig.ts';
import { answered, CALL, said, table } from './table.ts';

const { CLAUDE, feedOnFakeClock, filesIn, PI, pass, prompt, readAll, reply, stage, tool, undo } = rig;

const small = (max) => fc.integer({ min: 1, max });
const command = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });
const ofViewer = (type) => command(type, { viewer: fc.nat(7) });
const commands = fc.array(
  fc.oneof(
    {
      weight: 6,
      arbitrary: command('write', { kind: fc.nat(2), bytes: fc.option(small(900), { nil: Infinity, freq: 2 }) }),
    },
    { weight: 5, arbitrary: command('wait', { ms: fc.constantFrom(0, 250, 250, 250, 1000, 4000) }) },
    { weight: 3, arbitrary: ofViewer('older') },
    { weight: 2, arbitrary: command('subscribe', { view: fc.constantFrom('full', 'conversation'), limit: small(5) }) },
    { weight: 2, arbitrary: command('replace', { place: fc.nat(40), kind: fc.nat(3) }) },
    command('undo', { turns: small(2) }),
    ...['stall', 'flow', 'pause', 'resume', 'cut'].map(ofViewer),
  ),
  { minLength: 20, maxLength: 70 },
);

/** A file that is appended to, torn anywhere, and now and then replaced by an edited copy. */
function fileWorld(subject) {
  const { home, id, reader, queue, disk } = stage(subject, rig.plainTurns(4));
  let [turns, count] = [4, 0];
  return {
    reader: reader(),
    id,
    write({ kind, bytes }) {
      const text = `Text ${count++}`;
      if (kind === 0) turns++;
      queue([[prompt(text), reply(text), tool({ command: text, output: text })][kind]]);
      disk.flush(bytes);
    },
    undo(given) {
      const undone = Math.min(given.turns, turns);
      turns += 1 - undone;
      queue([undo(undone, `Instead ${count++}`)]);
      disk.flush();
    },
    replace({ place }) {
      disk.flush();
      const [path] = filesIn(home);
      disk.replace(path, readFileSync(path, 'utf8').replaceAll(`Question ${place % 6}`, `Question ${place}, edited`));
      disk.flush();
    },
    finish: () => disk.flush(),
  };
}

/** A database, whose rows are edited, inserted and deleted anywhere. */
function tableWorld(sparse) {
  const store = table(12, { sparse });
  let count = 0;
  const entryOf = (id, kind) => [said(id, `${count++}`), answered(id, `${count++}`), answered(id, '', [CALL])][kind];
  const places = () => [...store.rows.keys()].sort((a, b) => b - a);
  return {
    reader: store.reader,
    id: 's',
    write: ({ kind }) => store.add(entryOf(`n${count++}`, kind)),
    undo({ turns }) {
      for (const at of places().slice(0, turns)) store.put(at, undefined);
    },
    replace({ place, kind }) {
      const at = (places()[place >> 1] ?? 5) - (place % 2);
      store.put(at, entryOf(store.rows.get(at)?.id ?? `n${count++}`, kind));
    },
    finish() {},
  };
}

/** A client store behind a connection that can stall and be cut. */
function client(feed, { reader, id }, options) {
  let gate = Promise.resolve();
  let open: (() => void) | undefined;
  let subscription: ReturnType<typeof feed.subscribe>;
  const store = createStore((given) => {
    const own = feed.subscribe(reader, id, { ...options, ...given });
    subscription = own;
    return {
      older: own.older,
      async *[Symbol.asyncIterator]() {
        for await (const update of own) {
          await gate;
          yield JSON.parse(JSON.stringify(update));
        }
      },
    };
  });
  const flow = () => {
    open?.();
    open = undefined;
  };
  const stall = () => {
    if (!open) gate = new Promise((resolve) => (open = resolve));
  };
  const older = () => void store.older();
  return { ...store, ...options, stop: store.subscribe(() => {}), stall, flow, older, cut: () => subscription.close() };
}

async function run(world, script) {
  const feed = feedOnFakeClock({ limits: { replayBatches: 3, viewers: 99 } });
  const clients = [client(feed, world, { view: 'full', limit: 3 })];
  for (const each of script) {
    if (each.type === 'wait') await pass(each.ms);
    else if (each.type === 'subscribe') clients.push(client(feed, world, { view: each.view, limit: each.limit }));
    else if ('viewer' in each) clients[each.viewer % clients.length][each.type]();
    else world[each.type](each);
  }

  world.finish();
  for (const { flow, resume } of clients) for (const act of [flow, resume]) act();
  await pass(1000);
  for (const { view, getSnapshot, older, stop } of clients) {
    const cold = await readAll(world.reader, world.id, { view });
    expect(getSnapshot().status).toBe('recorded');
    expect(getSnapshot().entries).toEqual(cold.slice(Math.max(0, cold.length - getSnapshot().entries.length)));
    for (let pages = 0; getSnapshot().hasMore && pages <= cold.length; pages++) {
      older();
      await pass(0);
    }
    expect(getSnapshot()).toMatchObject({ entries: cold, hasMore: false });
    stop();
  }
  await pass(0);
  expect(vi.getTimerCount()).toBe(0);
}

test.each([
  ['Claude Code', 15, () => fileWorld(CLAUDE)],
  ['Pi', 15, () => fileWorld(PI)],
  ['a database', 60, () => tableWorld(false)],
  ['a database with few positions', 60, () => tableWorld(true)],
])("every viewer's store ends equal to a cold read of %s", (_name, runs, world) => {
  const { TURNTAIL_SEED = 1, TURNTAIL_RUNS = runs } = process.env;
  const property = fc
    .asyncProperty(commands, (script) => run(world(), script))
    .afterEach(() => void vi.clearAllTimers());
  return fc.assert(property, {
    seed: Number(TURNTAIL_SEED),
    numRuns: Number(TURNTAIL_RUNS),
    includeErrorInReport: true,
  });
});
