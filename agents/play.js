// Runs inside the sandbox: plays one case against a real agent, and leaves what it stored in ~/case.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { HIDDEN, HOME, makeProject, put, versionOf } from './shared/home.js';
import { maskerOf } from './shared/mask.js';

/** @import { Agent } from './shared/types.ts' */

assert.equal(import.meta.dirname, '/opt/project/agents', 'This starts real agents. Run it through pnpm test:agents.');

const [provider, name = ''] = process.argv.slice(2);
/** @type {Agent} */
const agent = await import(`./${provider}/index.js`);
const {
  note,
  play,
  asserts,
  releases = agent.releases ?? [],
  ...options
} = agent.cases[name] ?? assert.fail(`${provider} has no case ${name}.`);

/** @param {import('./shared/recorder.js').Recorder} recorder */
function writeCase(recorder) {
  const mask = maskerOf(recorder.prompts(), recorder.truth());
  let stored = '';
  for (const path of recorder.agent.store()) {
    const bytes = mask(readFileSync(path));
    put(`${HOME}/case/home/${relative(HOME, path)}`, bytes);
    stored += bytes.toString('latin1');
  }
  // An undo that goes on in a copy leaves the undone turns on show in the first session.
  const shown = JSON.stringify(recorder.truth().map(({ turns }) => turns));
  put(`${HOME}/case/truth.json`, {
    provider,
    version: releases.map(versionOf).join(' + '),
    origin: 'captured',
    note,
    sessions: recorder.truth(),
    hidden: HIDDEN.filter((secret) => stored.includes(secret) && !shown.includes(secret)),
  });
}

makeProject();
const recorder = await agent.createRecorder({ ...options, release: releases[0] });
try {
  await recorder.start();
  await play(recorder);
  await recorder.agent.stop();
  const { queue, unscripted } = recorder.model;
  assert.deepEqual({ unused: queue, unscripted }, { unused: [], unscripted: 0 }, 'The agent left the script.');
  if (!asserts) writeCase(recorder);
} catch (error) {
  console.error(recorder.screen(), '\n', error);
  process.exitCode = 1;
}
// Whatever still runs ends with the sandbox.
process.exit();
