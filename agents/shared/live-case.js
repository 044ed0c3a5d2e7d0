import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { CWD, think } from './home.js';
import { followBoard, followSession } from './host.js';
import { gate, say } from './scenarios/index.js';

const textsOf = ({ entries }) => entries.flatMap(({ role, text }) => (role !== 'notice' && text) || []);
const callsOf = ({ entries }) => entries.flatMap(({ tools = [] }) => tools);

async function turnWithTools(r, viewer, board) {
  const slow = gate(r, 'build');
  const seen = viewer.updates.length;
  await r.prompt('Build it.', [
    { think, text: 'Building.', tools: [slow.call] },
    { text: 'Checking.', tools: [r.tool.read('cart.js'), r.tool.shell('echo check failed; exit 3')] },
    { text: 'Built, but the check fails.' },
  ]);
  await slow.started();
  await viewer.last((entry) => entry.text === 'Building.' && entry.tools[0]?.status === 'pending');
  await board.shows({ activity: 'working', prompt: 'Build it.' });
  assert.deepEqual(await board.takeEvents(), []);
  slow.release();
  await r.settle();
  await viewer.last((entry) => entry.text === 'Built, but the check fails.');
  await viewer.equalsColdRead(r.session.id);

  const [build, read, check] = callsOf(viewer);
  assert.deepEqual([build.status, read.status, check.status, check.exitCode], ['ok', 'ok', 'error', 3]);
  assert.match(build.output, /build finished/);
  assert.deepEqual(new Set(viewer.updates.slice(seen).map(({ type }) => type)), new Set(['change']));
  await board.finishesOnce('Built, but the check fails.');
}

async function undo(r, viewer, board) {
  const kept = textsOf(viewer);
  await r.turn('Write a slogan.', [{ tools: [r.tool.shell('echo slogan')] }, { text: 'Steam ahead.' }]);
  await viewer.last((entry) => entry.text === 'Steam ahead.');
  await board.finishesOnce('Steam ahead.');
  await r.undo(1);
  await viewer.last((entry) => entry.text === kept.at(-1));
  await viewer.equalsColdRead(r.session.id);
  await board.shows({ activity: 'idle', text: kept.at(-1) });
  assert.deepEqual(await board.takeEvents(), [], 'An undo is no news.');

  await r.turn('Pick a font.', say('Garamond.'));
  await viewer.last((entry) => entry.text === 'Garamond.');
  await viewer.equalsColdRead(r.session.id);
  assert.deepEqual(textsOf(viewer), [...kept, 'Pick a font.', 'Garamond.']);
  await board.finishesOnce('Garamond.');
}

async function kill(r, board) {
  const slow = gate(r, 'deploy');
  await r.prompt('Deploy it.', [{ text: 'Deploying.', tools: [slow.call] }]);
  await slow.started();
  await board.shows({ activity: 'working', running: true, prompt: 'Deploy it.' });
  await r.agent.stop(true);
  await board.shows({ activity: 'idle', outcome: 'interrupted', running: false });
  assert.deepEqual(await board.takeEvents(), []);
}

/**
 * The case in which a subscription to the project's directory and a board follow a turn with tools, an undo and the next
 * turn. `showsKill` is for an agent whose store tells that its process has died.
 */
export function liveCase(provider, { showsKill = false } = {}) {
  async function play(r) {
    const viewer = await followSession(provider, { cwd: CWD });
    const board = await followBoard(provider);
    await r.create();
    await r.turn('Hello.', say('Hi.'));
    await viewer.last((entry) => entry.text === 'Hi.');
    await board.finishesOnce('Hi.');
    await turnWithTools(r, viewer, board);
    await undo(r, viewer, board);
    if (showsKill) await kill(r, board);

    const stored = r.agent.store().map((path) => readFileSync(path, 'utf8'));
    assert.match(stored.join(''), /CANARY_REASONING/);
    assert.doesNotMatch(JSON.stringify([viewer.updates, board.cards]), /CANARY/);
  }
  return { asserts: true, play };
}
