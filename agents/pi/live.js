// The built product against the real Pi: `turntail pi install`, then one subscription from start to finish.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { HOME, put, think, until } from '../shared/home.js';
import { DIST, followSession } from '../shared/host.js';

const SOCKETS = `${HOME}/.pi/agent/turntail-live`;

const turntail = (...args) => execFileSync('node', [`${DIST}/bin.js`, ...args], { stdio: 'inherit' });

const reaches = ({ updates }, state) =>
  until(`the state ${state}`, () => updates.findLast((update) => update.state)?.state === state);

async function toolProgress(r, viewer) {
  const command = 'echo one; until [ -e /tmp/go ]; do sleep 0.1; done; echo two';
  await r.prompt('Count.', [{ think, text: 'Counting.', tools: [r.tool.shell(command)] }, { text: 'Counted.' }]);
  const { provisional, tools } = await viewer.last((entry) => entry.tools?.[0]?.output === 'one\n');
  assert.deepEqual([provisional, tools[0].status, tools[0].title], [true, 'pending', command]);
  put('/tmp/go', '');
  await r.settle();
  await viewer.last((entry) => entry.text === 'Counted.' && !entry.provisional);
  assert.deepEqual(viewer.entries, (await viewer.reader.page(r.session.id)).entries);
}

async function streamAndAbort(r, viewer) {
  const text = 'Once upon a time there was';
  await r.prompt('Tell a story.', [{ think, text, end: 'hang' }]);
  await viewer.last((entry) => entry.provisional && entry.text === text);
  assert(!readFileSync(r.agent.file(), 'utf8').includes(text), 'The streamed text is on disk already.');
  await r.agent.abort();
  await reaches(viewer, 'incomplete');
  await viewer.last((entry) => entry.kind === 'interrupted');
  assert.deepEqual(
    viewer.entries.filter((entry) => entry.text === text).map((entry) => entry.provisional),
    [undefined],
  );
}

async function switchBranch(r, viewer) {
  const before = readFileSync(r.agent.file(), 'utf8');
  await r.undo(1);
  await viewer.last((entry) => entry.text === 'Counted.');
  assert.equal(readFileSync(r.agent.file(), 'utf8'), before, 'The switch wrote something.');
  const { reason, page } = viewer.updates.findLast(({ type }) => type === 'reset');
  assert.deepEqual([reason, page.branch], ['branch', 'verified']);
  assert.deepEqual(viewer.entries, (await viewer.reader.page(r.session.id)).entries);
}

async function providerError(r, viewer) {
  await r.turn('Try this.', [{ status: 400, message: 'CANARY_ERROR invalid request' }]);
  await viewer.last((entry) => entry.kind === 'error');
  await reaches(viewer, 'incomplete');
}

async function killAndResume(r, viewer) {
  await r.agent.stop(true);
  await reaches(viewer, 'recorded');
  assert.equal(readdirSync(SOCKETS).length, 1, 'A killed Pi leaves its socket.');
  await r.restart();
  await reaches(viewer, 'live');
  await r.turn('Still there?', [{ think, text: 'Yes.' }]);
  await r.agent.stop();
  await reaches(viewer, 'recorded');
  await viewer.last((entry) => entry.text === 'Yes.' && !entry.provisional);
  assert.deepEqual(readdirSync(SOCKETS), []);
}

async function play(r) {
  turntail('pi', 'install');
  await r.create();
  await r.turn('Hello.', [{ think, text: 'Hi.' }]);
  const viewer = await followSession('pi', r.session.id);
  await reaches(viewer, 'live');
  for (const part of [toolProgress, streamAndAbort, switchBranch, providerError, killAndResume]) await part(r, viewer);

  for (const secret of ['CANARY_SYSTEM', 'CANARY_REASONING', 'CANARY_ERROR']) {
    assert(readFileSync(r.agent.file(), 'utf8').includes(secret), `Pi never held ${secret}.`);
  }
  assert.doesNotMatch(JSON.stringify(viewer.updates), /CANARY/);
  turntail('pi', 'remove');
  assert.deepEqual([readdirSync(`${HOME}/.pi/agent/extensions`), existsSync(SOCKETS)], [[], false]);
}

export const live = { asserts: true, play };
export const liveInTerminal = { asserts: true, play, terminal: true };
