import { liveCase } from '../shared/live-case.js';
import * as s from '../shared/scenarios/index.js';

export default {
  live: liveCase('cline'),
  basic: s.basicCase,
  branch: s.inOneSession('Three undos, each of which goes on in a copy.', [s.branch]),
  interrupt: s.interruptCase,
};
