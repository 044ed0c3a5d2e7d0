import { liveCase } from '../shared/live-case.js';
import * as s from '../shared/scenarios/index.js';

export default {
  live: liveCase('cline'),
  basic: s.inOneSession(
    'Unicode, reasoning, parallel tools with one failure, search, edit and shell; then a second process resumes.',
    [s.basic, s.resume],
  ),
  branch: s.inOneSession('Three undos, each of which goes on in a copy.', [s.branch]),
  interrupt: s.inOneSession('Stops during a tool and during streamed text, SIGKILL during a tool, then a resume.', [
    s.interrupt,
    s.killed,
    s.afterKill,
  ]),
};
