import type { Reader } from '@turntail/core';
import type { Feed } from '@turntail/feed';
import { Hono } from 'hono';
import { optionsOf, QUERIES } from './query.ts';
import { type Env, SESSION } from './read-routes.ts';
import type { Streams } from './streams.ts';
import { conversationEvents, listEvents } from './updates.ts';

/** The feed forgets a session's changes with its last subscription, so one waits this long for its client to resume. */
const LINGER_MS = 3000;

/** The two feeds as server-sent events, and what a client may ask of its own stream. */
export function liveRoutes(readers: Reader[], feed: Feed, streams: Streams): Hono<Env> {
  return new Hono<Env>()
    .get('/sessions/events', (c) => {
      const { access } = c.var;
      const { signal, ...options } = optionsOf(c.req.raw, QUERIES.sessionsEvents);
      const list = feed.sessions(readers, { ...options, filter: access.allows });
      return streams.respond({ events: listEvents(list, access), release: list.close }, signal);
    })
    .get(`${SESSION}/events`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      const { signal, ...options } = optionsOf(c.req.raw, QUERIES.events);
      const since = c.req.header('Last-Event-ID') || options.since;
      const subscription = feed.subscribe(reader, session.id, { ...options, since });
      const events = conversationEvents(subscription, session, c.var.access);
      const release = () => void setTimeout(subscription.close, LINGER_MS).unref();
      return streams.respond({ events, older: subscription.older, release }, signal);
    })
    .post('/connections/:id/renew', (c) => {
      streams.find(c.req.param('id')).renew();
      return c.body(null, 204);
    })
    .post('/connections/:id/older', async (c) => {
      await streams.find(c.req.param('id')).older();
      return c.body(null, 204);
    });
}
