import { forkCase } from '../shared/fork-case.js';
import branches from './cases/branches.js';
import conversation from './cases/conversation.js';
import failures from './cases/failures.js';
import tools from './cases/tools.js';
import { bash } from './steps.js';

export { createRecorder } from './recorder.js';

const resume = (r, id, prompt, steps) => r.print(['--resume', id], prompt, ...steps);

const plannedFork = forkCase('claude', {
  shell: bash,
  resume,
  async converse(r, [[prompt, steps], ...later]) {
    await r.print(r.fresh(), prompt, ...steps);
    for (const turn of later) await resume(r, r.session.id, ...turn);
  },
});

export const releases = ['claude'];
export const cases = { 'planned-fork': plannedFork, ...conversation, ...branches, ...failures, ...tools };
