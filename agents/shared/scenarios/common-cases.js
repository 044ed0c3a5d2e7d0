// The cases that several agents play alike.
import { basic, resume } from './conversation.js';
import { afterKill, interrupt, killed } from './failures.js';
import { inOneSession } from './steps.js';

export const basicCase = inOneSession(
  'Unicode, reasoning, parallel tools with one failure, search, edit and shell; then a second process resumes.',
  [basic, resume],
);

export const interruptCase = inOneSession(
  'Stops during a tool and during streamed text, SIGKILL during a tool, then a resume.',
  [interrupt, killed, afterKill],
);
