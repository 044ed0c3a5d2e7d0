import { resolveNumbers } from '@turntail/core/internal';
import { Connection } from './connection.ts';
import { RequestError } from './errors.ts';

/** What a handler holds at most. A request that would pass a limit gets `limit_reached`. */
export interface HandlerLimits {
  /** Connections that are open at once. A client has one, and so has each stream of a single subscription. Default 1,024. */
  connections: number;
  /** The conversations and lists of one connection. Default 64. */
  subscriptions: number;
}

const DEFAULT_LIMITS: HandlerLimits = { connections: 1024, subscriptions: 64 };

/** A handler's open connections, by id. */
export class Connections {
  readonly limits: HandlerLimits;
  readonly #open = new Map<string, Connection>();

  constructor(limits: Partial<HandlerLimits> | undefined) {
    this.limits = resolveNumbers('limit', DEFAULT_LIMITS, limits, () => undefined);
  }

  open(): Connection {
    if (this.#open.size >= this.limits.connections) {
      throw new RequestError('limit_reached', 'The server has as many connections as it allows. Try again later.');
    }
    const connection: Connection = new Connection(this.limits.subscriptions, () => this.#open.delete(connection.id));
    this.#open.set(connection.id, connection);
    return connection;
  }

  find(id: string): Connection {
    const connection = this.#open.get(id);
    if (connection) return connection;
    throw new RequestError('not_found', 'This connection has ended. Connect again.');
  }

  close(): void {
    for (const { end } of this.#open.values()) end();
  }
}
