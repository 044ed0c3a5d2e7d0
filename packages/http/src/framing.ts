// The two forms in which a connection carries a feed's events: alone, or among those of other feeds.
import type { EventFeed, ServerEvent } from './connection.ts';
import { publicErrorOf } from './errors.ts';
import { type Envelope, EVENT } from './protocol.ts';

/** Reopening a session costs more than keeping it, so a subscription waits this long for an EventSource to reconnect. */
const LINGER_MS = 3000;

/** A feed that has a connection to itself. Its events go as they are, after one with the connection's id. */
export function alone(connectionId: string, feed: EventFeed): EventFeed {
  async function* events(): AsyncGenerator<ServerEvent> {
    yield { event: EVENT.connection, data: connectionId };
    yield* feed.events;
  }
  return { ...feed, events: events() };
}

/** The same feed, closed only a moment after its connection has let go of it. */
export const lingering = (feed: EventFeed): EventFeed => ({
  ...feed,
  close: () => void setTimeout(feed.close, LINGER_MS).unref(),
});

/**
 * A feed that shares a connection. Each event names its key, and the last is an `end`. It is opened in the background, so
 * that a slow `authorize` or store holds no request open. A failure to open is sent in the `end`, like any other.
 */
export function keyed(
  key: string,
  open: (signal: AbortSignal) => EventFeed | Promise<EventFeed>,
  report: (error: unknown) => void,
): EventFeed {
  const lifetime = new AbortController();
  const opening = (async () => open(lifetime.signal))();
  const opened = opening.catch(() => undefined);
  const wrap = ({ event, data }: ServerEvent): ServerEvent => ({ event, data: { key, data } satisfies Envelope });

  async function* events(): AsyncGenerator<ServerEvent> {
    let outcome = {};
    try {
      for await (const event of (await opening).events) yield wrap(event);
    } catch (error) {
      if (!lifetime.signal.aborted) report(error);
      outcome = publicErrorOf(error).body;
    }
    yield wrap({ event: EVENT.end, data: outcome });
  }

  return {
    events: events(),
    older: async () => (await opened)?.older?.(),
    close() {
      lifetime.abort();
      void opened.then((feed) => feed?.close());
    },
  };
}
