import { followBoard } from '../shared/host.js';
import { liveCase } from '../shared/live-case.js';
import * as s from '../shared/scenarios/index.js';

async function closeTerminal(r) {
  const board = await followBoard('copilot');
  const slow = s.gate(r, 'deploy');
  await r.prompt('Deploy it.', [{ text: 'Deploying.', tools: [slow.call] }]);
  await slow.started();
  await board.shows({ activity: 'working' });
  r.agent.closeTerminal();
  await board.shows({ activity: 'idle', outcome: 'interrupted' });
}

export default {
  live: liveCase('copilot', { showsKill: true }),
  'closed-terminal': s.inOneSession('The terminal is closed during a tool.', [closeTerminal], { asserts: true }),
  basic: s.inOneSession(
    'Unicode, reasoning, parallel tools with one failure, search, edit and shell; then a second process resumes.',
    [s.basic, s.resume],
  ),
  branch: s.inOneSession('Three rewinds, one of which reaches back past an earlier one.', [s.branch]),
  interrupt: s.inOneSession('Stops during a tool and during streamed text, SIGKILL during a tool, then a resume.', [
    s.interrupt,
    s.killed,
    s.afterKill,
  ]),
};
