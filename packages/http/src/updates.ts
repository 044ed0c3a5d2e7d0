// The two feeds, with authorization asked again for each update.
import { isDeepStrictEqual } from 'node:util';
import type { Session } from '@turntail/core';
import { applySessionsUpdate, type SessionsUpdate, type Subscription, type Update } from '@turntail/feed';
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
 * A session list's updates. The feed leaves out refused sessions when it lists a reader, but a session may be refused
 * later. While the list holds such a session, each change is sent as a reset without it.
 */
export async function* listEvents(updates: AsyncIterable<SessionsUpdate>, access: Access): AsyncGenerator<ServerEvent> {
  let listed: readonly Session[] = [];
  let wasAllAllowed = true;
  let lastSent: unknown;
  for await (const update of updates) {
    listed = applySessionsUpdate(listed, update);
    const sessions: Session[] = [];
    for (const session of listed) if (await access.allows(session)) sessions.push(session);
    const isAllAllowed = sessions.length === listed.length;
    const problems = await access.problems(update.problems);
    const reset = { type: 'reset', sessions, hasMore: update.hasMore, problems };
    // An update that changes nothing visible would still reveal that something hidden has changed.
    if (isDeepStrictEqual(reset, lastSent)) wasAllAllowed &&= isAllAllowed;
    else {
      yield { data: isAllAllowed && wasAllAllowed ? { ...update, problems } : reset };
      wasAllAllowed = isAllAllowed;
    }
    lastSent = reset;
  }
}
