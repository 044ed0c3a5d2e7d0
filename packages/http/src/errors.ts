// A HistoryError's message is for the host, and names local paths. A browser gets its code and fixed words.
import { type ErrorCode, HistoryError } from '@turntail/core';
import type { ErrorBody } from './protocol.ts';

const ANSWERS: Record<ErrorCode, [status: number, message: string]> = {
  invalid_argument: [400, 'A parameter is not valid.'],
  cursor_invalid: [400, 'This cursor is not from this request. Start again without it.'],
  access_denied: [403, 'The server may not read this store. Check its permissions.'],
  unknown_provider: [404, 'This server has no such provider.'],
  not_found: [404, 'There is no such session or entry. It may have been deleted or undone.'],
  ambiguous: [409, 'Several sessions match. Give the whole id.'],
  cursor_stale: [409, 'The conversation has changed since this cursor was made. Start again without it.'],
  cursor_expired: [410, 'This cursor has expired. Start again without it.'],
  unsupported_format: [422, 'The store is in a format that this release cannot read.'],
  corrupt: [422, 'The store is damaged.'],
  too_large: [422, 'The session is too large to read within the bounds of this server.'],
  limit_reached: [429, 'The server has reached one of its limits. Close another view, and try again.'],
  busy: [503, 'The agent is writing to its store. Try again.'],
};

// A reader of a later release may have a code that this one does not know.
const answerTo = (code: ErrorCode) => ANSWERS[code] ?? [500, 'The store could not be read.'];

/** An error about the request itself, whose message is written for the browser. */
export class RequestError extends HistoryError {
  readonly isPublic = true;
}

const SIDE_FILE =
  'A file beside a session cannot be read, so the session may lack its directory, title, subagents or process.';

/** The same problem or update, naming nothing on this machine. A side file's name can hold a session's id, so it goes too. */
export const withPublicMessage = <T extends { code: ErrorCode; message: string; sideFile?: string }>(problem: T): T =>
  problem.sideFile
    ? { ...problem, message: SIDE_FILE, sideFile: '*' }
    : { ...problem, message: answerTo(problem.code)[1] };

/** What a browser may be told of whatever was thrown. */
export function publicErrorOf(thrown: unknown): { status: number; body: ErrorBody } {
  if (!(thrown instanceof HistoryError)) {
    return { status: 500, body: { error: { code: 'internal', message: 'The server failed.' } } };
  }
  const [status, message] = answerTo(thrown.code);
  return { status, body: { error: { code: thrown.code, message: 'isPublic' in thrown ? thrown.message : message } } };
}

/** The response to whatever a route threw. */
export function errorResponse(thrown: unknown): Response {
  const { status, body } = publicErrorOf(thrown);
  return Response.json(body, { status });
}
