import branches from './cases/branches.js';
import conversation from './cases/conversation.js';
import failures from './cases/failures.js';
import legacy from './cases/legacy.js';
import tools from './cases/tools.js';

export { createRecorder } from './recorder.js';

export const releases = ['codex'];
export const cases = { ...conversation, ...branches, ...failures, ...tools, ...legacy };
