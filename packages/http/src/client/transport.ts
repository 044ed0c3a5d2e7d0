import { HistoryError } from '@turntail/core';
import type { ErrorBody } from '../protocol.ts';

/** What `createClient` takes. */
export interface ClientOptions {
  /** Where the handler is mounted, such as `/api/history`. */
  baseUrl: string;
  /** Called for each request, so that a token can change. */
  headers?(): Record<string, string>;
  /**
   * How many clients, over all the browser's windows of this origin, may hold a stream open. The others poll four times a
   * second. Default 3, half of what HTTP/1.1 allows. Use `Infinity` over HTTP/2, and 0 behind a proxy that buffers streams.
   */
  maxStreams?: number;
  /** Default: the global one. */
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

/** A route's parameters. Those that are undefined or null are left out. */
export type Query = Record<string, string | number | boolean | null | undefined>;

/** Sends a request, and rejects unless it succeeds. */
export type Send = (method: 'GET' | 'POST', path: string, query?: Query, signal?: AbortSignal) => Promise<Response>;

/** Makes the function through which a client reaches its handler. */
export function transportFor({ baseUrl, headers, fetch: send }: ClientOptions): Send {
  return async (method, path, query = {}, signal) => {
    const given = Object.entries(query).filter(([, value]) => value != null);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const url = `${baseUrl.replace(/\/$/, '')}${path}${given.length > 0 ? `?${search}` : ''}`;
    const response = await (send ?? fetch)(url, { method, headers: headers?.(), signal });
    if (response.ok) return response;
    throw await errorOf(response);
  };
}

async function errorOf(response: Response): Promise<Error> {
  // The answer may be from a proxy or the host's own middleware.
  const body = (await response.json().catch(() => undefined)) as Partial<ErrorBody> | undefined;
  const { code, message = `The server answered with status ${response.status}.` } = body?.error ?? {};
  return errorFrom({ code, message });
}

/** The error that the server has described. */
export const errorFrom = ({ code, message }: { code?: ErrorBody['error']['code']; message: string }): Error =>
  code && code !== 'internal' ? new HistoryError(code, message) : new Error(message);
