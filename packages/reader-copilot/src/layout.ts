// A session is the folder `session-state/<id>`. Earlier it was the file `session-state/<id>.jsonl`, and before that
// `history-session-state/session_<id>_<time>.json`.
import { basename, dirname, join } from 'node:path';

/** The name of the events in a session's folder. */
export const EVENTS = 'events.jsonl';
const BARE_FILE = /^([0-9a-f-]{36})\.jsonl$/i;
/** The name of a document, with its session's id and the time of its save. */
export const DOCUMENT = /^session_(.+)_(\d+)\.json$/;

/** The id of the session in a file, where its path has that. */
export function sessionAt(path: string): string | undefined {
  const name = basename(path);
  return name === EVENTS ? basename(dirname(path)) : (BARE_FILE.exec(name) ?? DOCUMENT.exec(name))?.[1];
}

/** The file that has a session's title, if the session has a folder. */
export const workspaceOf = (path: string): string | undefined =>
  basename(path) === EVENTS ? join(dirname(path), 'workspace.yaml') : undefined;

/** The id of a subagent's session. It goes by the call, which every release names, and which is known before it starts. */
export const subagentId = (session: string, call: string): string => `${session}:${call}`;
