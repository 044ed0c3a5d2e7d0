// The two feeds, with authorization asked again for each update.
import { isDeepStrictEqual } from 'node:util';
import type { Session } from '@turntail/core';
import {
  applySessionsUpdate,
  type SessionEvent,
  type SessionsUpdate,
  type Subscription,
  type Update,
} from '@turntail/feed';
import type { Access } from './access.ts';
import type { ServerEvent } from './connection.ts';
import { withPublicMessage } from './errors.ts';
import { EVENT } from './protocol.ts';

const REFUSAL = withPublicMessage<Extract<Update, { type: 'unavailable' }>>({
  type: 'unavailable',
  code: 'not_found',
  message: '',
});

/** A session's updates. Once it is refused, the client is told to drop what it holds, and the stream ends. */
export async function* conversationEvents(
  subscription: Subscription,
  opened: Session,
  access: Access,
): AsyncGenerator<ServerEvent> {
  let session = opened;
  await subscription.ready;
  yield { event: EVENT.ready, data: true };
  // Leaving a `for await` would close the subscription, which outlasts its stream.
  const updates = subscription[Symbol.asyncIterator]();
  for (let next = await updates.next(); !next.done; next = await updates.next()) {
    const update = next.value;
    if ('session' in update && update.session) session = update.session;
    // An empty id makes an EventSource forget its revision, as it must once it has dropped the entries.
    if (!(await access.allows(session))) return yield { id: '', data: REFUSAL };
    yield update.type === 'unavailable'
      ? { id: '', data: withPublicMessage(update) }
      : { id: update.revision, data: update };
  }
}

/**
 * A session list's updates. The feed leaves out refused sessions when it works the list out, but a session may be refused
 * while that update waits. Such an update is sent as a reset without it, and so is the next.
 */
export async function* listEvents(updates: AsyncIterable<SessionsUpdate>, access: Access): AsyncGenerator<ServerEvent> {
  let listed: readonly Session[] = [];
  let wasAllAllowed = true;
  let lastSent: unknown;
  for await (const update of updates) {
    listed = applySessionsUpdate(listed, update);
    const sessions: Session[] = [];
    const refused: Session[] = [];
    for (const session of listed) ((await access.allows(session)) ? sessions : refused).push(session);
    const isAllAllowed = refused.length === 0;
    const { hasMore } = update;
    const problems = await access.problems(update.problems);
    const reset = { type: 'reset', sessions, hasMore, problems };
    const isAllowed = (event: SessionEvent) =>
      !refused.some(({ provider, id }) => provider === event.provider && id === event.id);
    const events = (update.type === 'change' && update.events?.filter(isAllowed)) || [];
    // An update that changes nothing visible would still reveal that something hidden has changed.
    const isVisible = !isDeepStrictEqual(reset, lastSent);
    const isSentWhole = isVisible && isAllAllowed && wasAllAllowed;
    if (isVisible) yield { data: isSentWhole ? { ...update, problems } : reset };
    if (!isSentWhole && events.length > 0) {
      yield { data: { type: 'change', added: [], updated: [], removed: [], hasMore, problems, events } };
    }
    wasAllAllowed = isAllAllowed && (isVisible || wasAllAllowed);
    lastSent = reset;
  }
}
