import type { Abortable, Reader, SessionFilter, SessionRef, View } from '@turntail/core';
import type { SessionsUpdate } from './client/sessions.ts';
import type { Update } from './client/update.ts';
import type { Fence } from './fence.ts';
import type { FeedLimits } from './limits.ts';

/** What `createFeed` takes. */
export interface FeedOptions {
  /** How often every source is checked. Default 250. */
  intervalMs?: number;
  /** Lets file events bring a check forward and, on Linux, stand in for the checks of a quiet source. Default true. */
  watch?: boolean;
  /** The fence of every subscription that has none of its own. */
  fence?: Fence;
  limits?: Partial<FeedLimits>;
}

/** What `Feed.subscribe` takes. Aborting the signal closes the subscription, and iteration rejects with its reason. */
export interface SubscribeOptions extends Abortable {
  view?: View;
  /** The size of the first page, and of each older one. Default 80. */
  limit?: number;
  /** The last revision that the viewer has. Where it cannot be resumed from, the first update is a reset. */
  since?: string;
  /** Asked before and after each read. Only subscriptions with the very same function share a source. */
  fence?: Fence;
}

/** What `Feed.sessions` takes. Aborting the signal closes the list, and iteration rejects with its reason. */
export interface SessionsOptions extends SessionFilter, Abortable {
  /** How many of the most recently updated sessions the list holds. Default 50. */
  limit?: number;
}

/** A stream of one session's updates. Leaving a `for await` over it closes it. */
export interface Subscription extends AsyncIterable<Update> {
  /** Resolves once its first updates are waiting, or `since` has proved to need none, or it is closed. */
  readonly ready: Promise<void>;
  /** Asks for the page before the oldest entry delivered so far. Later edits to its entries arrive as changes. */
  older(): Promise<void>;
  close(): void;
}

/** A stream of a session list's updates. Leaving a `for await` over it closes it. */
export interface SessionsSubscription extends AsyncIterable<SessionsUpdate> {
  close(): void;
}

/** Follows any number of sessions on one timer. Past a limit, its methods throw `limit_reached`. */
export interface Feed {
  /** Follows one session or, for `{ cwd }`, whichever is the directory's current one. */
  subscribe(reader: Reader, ref: SessionRef, options?: SubscribeOptions): Subscription;
  /** Follows the merged session list of some readers. */
  sessions(readers: Reader | readonly Reader[], options?: SessionsOptions): SessionsSubscription;
  /** Ends every subscription. */
  close(): void;
}
