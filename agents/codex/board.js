// One live list with cards follows the real Codex, which stores a progress message before the call that follows it.
import assert from 'node:assert/strict';
import { think } from '../shared/home.js';
import { followBoard } from '../shared/host.js';
import { gate } from '../shared/scenarios/index.js';

async function play(r) {
  const board = await followBoard('codex');
  const build = gate(r, 'build');
  await r.create();
  // The gap leaves the message at the end of the store for some seconds, with no call after it.
  await r.prompt('Build it.', [
    { think, text: 'I will build it first.', tools: [build.call], gap: 3000 },
    { text: 'It builds.' },
  ]);
  await board.shows({ activity: 'working', prompt: 'Build it.', text: 'I will build it first.' });
  await build.started();
  assert.deepEqual(await board.takeEvents(), []);
  build.release();
  await r.settle();
  await board.finishesOnce('It builds.');

  const notWorking = board.cards.filter(({ activity, turn }) => turn && activity !== 'working');
  assert.deepEqual(new Set(notWorking.map(({ text }) => text)), new Set(['It builds.']));
  await r.agent.stop();
  assert.deepEqual(await board.takeEvents(), []);
  assert.doesNotMatch(JSON.stringify(board.cards), /CANARY/);
}

export const board = { asserts: true, play };
