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
  basic: s.basicCase,
  branch: s.inOneSession('Three rewinds, one of which reaches back past an earlier one.', [s.branch]),
  interrupt: s.interruptCase,
};
