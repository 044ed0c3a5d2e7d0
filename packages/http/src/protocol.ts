// What the handler and its client agree on.
import type { ErrorCode } from '@turntail/core';

/** A connection ends when its client has not renewed it for this long. A client that vanishes closes no socket. */
export const LEASE_MS = 25_000;

/** The names of the server-sent events that are no update. Updates are plain `message` events. */
export const EVENT = {
  /** The first event on the stream of a single subscription. Its data is the connection's id. */
  connection: 'connection',
  /** The subscription has caught up. Whatever was missed follows at once. */
  ready: 'ready',
  /** One subscription of a shared connection is over. Its data is an `ErrorBody` if it failed, and otherwise empty. */
  end: 'end',
} as const;

/** The data of every event on a shared connection. */
export interface Envelope {
  /** The name that the client gave the subscription. */
  key: string;
  data: unknown;
}

/** The body of every error. */
export interface ErrorBody {
  error: { code: ErrorCode | 'internal'; message: string };
}
