import type { TextPiece, TextRequest } from '@turntail/core';
import { createClient, type SessionName } from '@turntail/http/client';
import { credentials } from './token.ts';

/** The page's way to its server. */
export const client = createClient({ baseUrl: '/api', headers: credentials });

/** The server's code for a failure, if it gave one. */
export const codeOf = (error: unknown): string | undefined => (error as { code?: string }).code;

/** Whether a cursor has expired, or an undo has made it stale. Either way the cure is to read again without it. */
export const isCursorError = (error: unknown): boolean => Boolean(codeOf(error)?.startsWith('cursor_'));

/** A failure in words. `fetch` reports a lost connection as a `TypeError`, which each browser words in its own way. */
export const messageOf = (error: unknown): string =>
  error instanceof TypeError ? 'The server cannot be reached.' : (error as Error).message;

/** All the pieces of a text, as one. */
export async function wholeText(session: SessionName, request: TextRequest): Promise<TextPiece> {
  let whole = await client.text(session, request);
  while (whole.next !== null) {
    const piece = await client.text(session, { ...request, offset: whole.next });
    whole = { ...piece, text: whole.text + piece.text };
  }
  return whole;
}

/** What tells a session from every other. */
export const keyOf = ({ provider, id }: SessionName): string => `${provider} ${id}`;
