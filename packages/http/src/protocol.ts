// What the handler and its client agree on.
import type { ErrorCode } from '@turntail/core';

/** A stream ends when its client has not renewed it for this long. A client that vanishes closes no socket. */
export const LEASE_MS = 25_000;

/** The names of the server-sent events that are no update. Updates are plain `message` events. */
export const EVENT = {
  /** The first event. Its data is the connection's id. */
  connection: 'connection',
  /** The subscription has caught up. Whatever was missed follows at once. */
  ready: 'ready',
} as const;

/** The body of every error. */
export interface ErrorBody {
  error: { code: ErrorCode | 'internal'; message: string };
}
