import { type ErrorBody, EVENT } from '../protocol.ts';
import { ClientConnection } from './connection.ts';
import { errorFrom, type Query, type Send } from './transport.ts';

/** One conversation or list on the server. It must be iterated, and ends or throws when it is lost. */
export interface RemoteSubscription<T> extends AsyncIterable<T> {
  readonly ready: Promise<void>;
  older(): Promise<void>;
}

/** Subscribes to an `events` route, until the signal is aborted. */
export type Subscribe = <T>(path: string, query: Query, signal: AbortSignal) => RemoteSubscription<T>;

/** Makes the function that puts all a client's subscriptions on one connection, which is open only while it has some. */
export function subscriptionsOver(send: Send, maxStreams: number): Subscribe {
  let current: ClientConnection | undefined;
  let lastKey = 0;
  return (path, query, signal) => {
    if (!current || current.signal.aborted) current = new ClientConnection(send, maxStreams);
    const connection = current;
    const key = String(++lastKey);
    // Only the connection's end aborts this request. Leaving waits for its answer, so the two cannot arrive out of order.
    const joined = connection.id.then((id) => send('POST', path, { ...query, connection: id, key }, connection.signal));
    return receive(connection, key, joined, signal);
  };
}

/** Collects one subscription's updates from a connection, and leaves the connection when the subscription is over. */
function receive<T>(
  connection: ClientConnection,
  key: string,
  joined: Promise<unknown>,
  signal: AbortSignal,
): RemoteSubscription<T> {
  const inbox: T[] = [];
  let ending: { error?: unknown } | undefined;
  let wake: (() => void) | undefined;
  let setReady!: () => void;
  const ready = new Promise<void>((resolve) => {
    setReady = resolve;
  });

  const onAbort = () => end();
  const onLoss = () => end(connection.signal.reason);
  function end(error?: unknown): void {
    if (ending) return;
    ending = { error };
    signal.removeEventListener('abort', onAbort);
    connection.signal.removeEventListener('abort', onLoss);
    connection.receivers.delete(key);
    wake?.();
    leave().catch(connection.close);
  }

  async function leave(): Promise<void> {
    // A view that swaps one store for another does so in one turn, and keeps the connection.
    await undefined;
    if (connection.receivers.size === 0) return connection.close();
    await Promise.allSettled([joined]);
    if (!connection.signal.aborted) await connection.post(`subscriptions/${key}/close`);
  }

  connection.receivers.set(key, (event, data) => {
    if (event === undefined) inbox.push(data as T);
    else if (event === EVENT.ready) setReady();
    else if (event === EVENT.end) {
      const { error } = data as Partial<ErrorBody>;
      end(error && errorFrom(error));
    }
    wake?.();
  });
  signal.addEventListener('abort', onAbort);
  connection.signal.addEventListener('abort', onLoss);
  joined.catch(end);

  return {
    ready,
    async older() {
      await joined;
      await connection.post(`subscriptions/${key}/older`, AbortSignal.any([signal, connection.signal]));
      // Until the page has arrived, a view that is scrolled to its top would ask for another.
      await connection.nextPoll();
    },
    async *[Symbol.asyncIterator]() {
      while (inbox.length > 0 || !ending) {
        if (inbox.length > 0) yield* inbox.splice(0);
        else
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
      }
      if (ending.error !== undefined) throw ending.error;
    },
  };
}
