import { forkCase } from '../shared/fork-case.js';
import branches from './cases/branches.js';
import conversation from './cases/conversation.js';
import failures from './cases/failures.js';
import tools from './cases/tools.js';
import { live, liveInTerminal } from './live.js';
import { bash } from './steps.js';

export { createRecorder } from './recorder.js';

const plannedFork = forkCase('pi', {
  shell: bash,
  async converse(r, turns) {
    await r.open();
    for (const [prompt, steps] of turns) await r.turn(prompt, steps);
    await r.stop();
  },
  async resume(r, id, prompt, steps) {
    await r.open('--session', id);
    await r.turn(prompt, steps);
  },
});

export const releases = ['pi'];
export const cases = {
  live,
  'live-terminal': liveInTerminal,
  'planned-fork': plannedFork,
  ...conversation,
  ...branches,
  ...failures,
  ...tools,
};
