// One live list with cards follows the real Claude Code, whose register of processes shows what no transcript does.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { HOME, think } from '../shared/home.js';
import { followBoard } from '../shared/host.js';
import { gate, say } from '../shared/scenarios/index.js';

async function workAskAndFinish(r, board) {
  const [build, tests] = [gate(r, 'build'), gate(r, 'tests')];
  await r.prompt('Build and tidy up.', [
    { think, text: 'Building.', tools: [build.call] },
    { text: 'Tidying up.', tools: [r.tool.shell('rm stock.csv')] },
    { tools: [tests.call] },
    { think, text: 'Built and tidy.' },
  ]);
  await build.started();
  await board.shows({ activity: 'working', running: true, prompt: 'Build and tidy up.' });
  assert.deepEqual(await board.takeEvents(), []);

  build.release();
  await r.agent.term.see(/Do you want/);
  await board.shows({ activity: 'waiting', waitingFor: 'approval', running: true });
  assert.deepEqual(await board.takeEvents(), ['waiting']);

  await r.agent.approve();
  await tests.started();
  await board.shows({ activity: 'working', running: true });
  assert.deepEqual(await board.takeEvents(), []);

  tests.release();
  await r.settle();
  await board.finishesOnce('Built and tidy.');
  await board.shows({ running: true });
}

async function killAndResume(r, board) {
  const deploy = gate(r, 'deploy');
  await r.prompt('Deploy it.', [{ text: 'Deploying.', tools: [deploy.call] }]);
  await deploy.started();
  await board.shows({ activity: 'working', prompt: 'Deploy it.' });
  await r.agent.stop(true);
  await board.shows({ activity: 'idle', outcome: 'interrupted', running: false });
  const records = readdirSync(`${HOME}/.claude/sessions`).filter((name) => name.endsWith('.json'));
  assert.equal(records.length, 1, 'A killed Claude Code leaves its record.');
  deploy.release();

  const seen = board.cards.length;
  await r.restart();
  await board.shows({ activity: 'idle', outcome: 'interrupted', running: true });
  assert.deepEqual(await board.takeEvents(), []);
  assert.deepEqual(new Set(board.cards.slice(seen).map(({ outcome }) => outcome)), new Set(['interrupted']));
  await r.turn('What happened?', say('The deploy was cut off.'));
  await board.finishesOnce('The deploy was cut off.');
}

async function play(r) {
  const board = await followBoard('claude');
  await r.create();
  await workAskAndFinish(r, board);
  await killAndResume(r, board);
  await r.agent.stop();
  await board.shows({ activity: 'idle', outcome: 'finished', running: false });
  assert.deepEqual(await board.takeEvents(), []);
  assert.equal(board.sessions.length, 1);
  assert.deepEqual(new Set(board.cards.map(({ running }) => running)), new Set([true, false]));
  assert.doesNotMatch(JSON.stringify(board.cards), /CANARY/);
}

export const board = { asserts: true, play };
