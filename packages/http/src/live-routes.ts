import type { Reader } from '@turntail/core';
import type { Feed, SessionsOptions, SubscribeOptions } from '@turntail/feed';
import { type Context, Hono } from 'hono';
import type { Access, Granted } from './access.ts';
import type { EventFeed } from './connection.ts';
import type { Connections } from './connections.ts';
import { alone, keyed, lingering } from './framing.ts';
import { optionsOf, QUERIES } from './query.ts';
import { type Env, SESSION } from './read-routes.ts';
import { conversationEvents, listEvents } from './updates.ts';

/** The key of a subscription that has a connection to itself. No client can choose it. */
const ONLY_KEY = '';
const CONNECTION = '/connections/:id';

/** What the live routes work with. */
export interface LiveContext {
  readers: Reader[];
  feed: Feed;
  connections: Connections;
  /** Tells the host of a fault that no response can carry. */
  report(error: unknown): void;
}

/**
 * The conversations and lists as server-sent events. `GET` on an `events` route answers with a stream of its own, and
 * `POST` sends the same events down a connection that the client has opened.
 */
export function liveRoutes({ readers, feed, connections, report }: LiveContext): Hono<Env> {
  function followList(access: Access, options: SessionsOptions): EventFeed {
    const list = feed.sessions(readers, { ...options, filter: access.allows });
    return { events: listEvents(list, access), older: list.older, close: list.close };
  }

  function followConversation(access: Access, { reader, session }: Granted, options: SubscribeOptions): EventFeed {
    const subscription = feed.subscribe(reader, session.id, options);
    const { older, close } = subscription;
    return { events: conversationEvents(subscription, session, access), older, close };
  }

  function stream(signal: AbortSignal, open: () => EventFeed): Response {
    const connection = connections.open();
    try {
      const carried = connection.subscribe(ONLY_KEY, () => alone(connection.id, open()));
      void carried.catch(report).finally(connection.end);
    } catch (error) {
      connection.end();
      throw error;
    }
    return connection.respond(signal);
  }

  function join(c: Context<Env>, open: (signal: AbortSignal) => EventFeed | Promise<EventFeed>): Response {
    const { connection, key } = optionsOf(c.req.raw, QUERIES.subscription);
    void connections
      .find(connection)
      .subscribe(key, () => keyed(key, open, report))
      .catch(report);
    return c.body(null, 202);
  }

  return new Hono<Env>()
    .get('/sessions/events', (c) => {
      const { signal, ...options } = optionsOf(c.req.raw, QUERIES.sessionsEvents);
      return stream(signal, () => followList(c.var.access, options));
    })
    .get(`${SESSION}/events`, async (c) => {
      const granted = await c.var.access.open(c.req.param());
      const { signal, ...options } = optionsOf(c.req.raw, QUERIES.events);
      const since = c.req.header('Last-Event-ID') || options.since;
      return stream(signal, () => lingering(followConversation(c.var.access, granted, { ...options, since })));
    })
    .post('/sessions/events', (c) => {
      const options = optionsOf(c.req.raw, QUERIES.sessionsEvents);
      return join(c, (signal) => followList(c.var.access, { ...options, signal }));
    })
    .post(`${SESSION}/events`, (c) => {
      const { access } = c.var;
      const options = optionsOf(c.req.raw, QUERIES.events);
      return join(c, async (signal) =>
        followConversation(access, await access.open(c.req.param(), signal), { ...options, signal }),
      );
    })
    .post('/connections', () => Response.json({ id: connections.open().id }, { status: 201 }))
    .get(`${CONNECTION}/events`, (c) => {
      const { signal, poll } = optionsOf(c.req.raw, QUERIES.connectionEvents);
      return connections.find(c.req.param('id')).respond(signal, { isPoll: poll });
    })
    .post(`${CONNECTION}/renew`, (c) => {
      connections.find(c.req.param('id')).renew();
      return c.body(null, 204);
    })
    .post(`${CONNECTION}/close`, (c) => {
      connections.find(c.req.param('id')).end();
      return c.body(null, 204);
    })
    .post(`${CONNECTION}/older`, async (c) => {
      await connections.find(c.req.param('id')).older(ONLY_KEY);
      return c.body(null, 204);
    })
    .post(`${CONNECTION}/subscriptions/:key/older`, async (c) => {
      await connections.find(c.req.param('id')).older(c.req.param('key'));
      return c.body(null, 204);
    })
    .post(`${CONNECTION}/subscriptions/:key/close`, (c) => {
      connections.find(c.req.param('id')).unsubscribe(c.req.param('key'));
      return c.body(null, 204);
    });
}
