import { liveCase } from '../shared/live-case.js';
import * as s from '../shared/scenarios/index.js';

export default {
  live: liveCase('qwen', { showsKill: true }),
  basic: s.basicCase,
  branch: s.inOneSession('Three rewinds, one of which reaches back past an earlier one.', [s.branch]),
  interrupt: s.interruptCase,
};
