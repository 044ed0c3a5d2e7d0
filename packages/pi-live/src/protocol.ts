// What passes over the socket: one line of JSON from the client, then lines of JSON from Pi.
import type { Json } from '@turntail/core';

/** The two ends may come from different releases. Within one number, frames only gain fields. */
export const PROTOCOL = 1;

/** The most that one line from Pi may take. */
export const FRAME_BYTES = 1024 * 1024;

/** All that a client ever sends. A `page` request gets one frame, with the selected branch and no reply. */
export interface Hello {
  protocol: typeof PROTOCOL;
  type: 'subscribe' | 'page';
  session: string;
  /** Random, and echoed in every frame. */
  challenge: string;
}

/** The session at one moment. Each one is whole, so none needs to be replayed. */
export interface Snapshot {
  /** The last stored record to show. It stays just before `reply` until that is stored with its results. */
  leaf: string | null;
  /** The last response was stopped, failed, or was under way before the extension loaded. */
  incomplete: boolean;
  reply?: LiveReply;
}

/** A line from Pi. */
export interface Frame extends Snapshot, Omit<Hello, 'type'> {
  /** New each time the extension starts. */
  incarnation: string;
}

/** The only line that a client gets when Pi has no room for it. */
export interface Refusal extends Omit<Hello, 'type'> {
  /** The limit that it would pass, and that limit's value. */
  refused: 'subscriptions' | 'pages';
  limit: number;
}

/** The response that is under way. */
export interface LiveReply {
  id: string;
  timestamp: string;
  text: string;
  calls: LiveCall[];
  omitted?: ('text' | 'tools')[];
}

/** One of its calls, with the output so far. */
export interface LiveCall {
  id: string;
  name: string;
  status: 'pending' | 'ok' | 'error';
  input: Json;
  output?: string;
  parent?: string;
  omitted?: ('input' | 'output' | 'image')[];
}
