import { HistoryError } from '@turntail/core';
import { checkNumber } from '@turntail/core/internal';
import type { Update } from '../protocol/update.ts';
import {
  applyWithinLimits,
  type Conversation,
  EMPTY_CONVERSATION,
  type HeldConversation,
  type Status,
  type StoreLimits,
} from './conversation.ts';
import { type ConnectionStatus, createLiveStore, type LiveStore, RETRY_MS } from './live-store.ts';

const MIB = 1024 * 1024;
const DEFAULT_LIMITS: StoreLimits = { entries: 20_000, bytes: 32 * MIB, provisionalEntries: 16, provisionalBytes: MIB };

/** A subscription, or whatever carries one over a network. */
export interface Connection extends AsyncIterable<Update> {
  /** Resolves once all that was missed has been sent. Without it, a resumed connection counts as current at once. */
  readonly ready?: Promise<void>;
  older(): Promise<void>;
}

/** Subscribes from a revision. The connection must end when the signal is aborted. */
export type Connect = (options: { since?: string; signal: AbortSignal }) => Connection | Promise<Connection>;

/** What `createStore` takes. */
export interface StoreOptions {
  limits?: Partial<StoreLimits>;
  /** The wait before connecting again. It doubles with each failure in a row, up to 32 times this. Default 500. */
  retryMs?: number;
}

/** One conversation, kept current. After a pause or a loss it receives only what it missed, where the feed still has that. */
export interface ConversationStore extends LiveStore<Conversation> {
  /** Asks for the page before the oldest entry, unless it is already asked for. It rejects if the store is full. */
  older(): Promise<void>;
}

/** Makes a store. It is connected only while it has listeners, so it needs no closing. */
export function createStore(connect: Connect, options: StoreOptions = {}): ConversationStore {
  const { retryMs, ...limits } = withDefaults(
    { ...DEFAULT_LIMITS, retryMs: RETRY_MS },
    { ...options.limits, retryMs: options.retryMs },
  );
  let held: HeldConversation = EMPTY_CONVERSATION;
  let attempt: { connection?: Connection; older?: Promise<void> } | undefined;

  function statusOf({ state }: ConnectionStatus): Status {
    if (state !== 'connected') return state;
    if (held.error) return 'disconnected';
    return held.dropped.length > 0 ? 'incomplete' : (held.state ?? 'synchronizing');
  }

  function snapshotOf(connection: ConnectionStatus): Conversation {
    const { entries, session, plan, branch, diagnostics, hasMore, isFull } = held;
    const status = statusOf(connection);
    const isLoadingOlder = attempt?.older !== undefined;
    const error = connection.error ?? held.error;
    return { status, entries, session, plan, branch, diagnostics, hasMore, isFull, isLoadingOlder, error };
  }

  async function follow(signal: AbortSignal, onCurrent: () => void): Promise<void> {
    const own: typeof attempt = {};
    attempt = own;
    signal.addEventListener('abort', () => {
      attempt = undefined;
    });
    own.connection = await connect({ since: held.revision, signal });
    // If `ready` rejects, so does the loop below, which reports the error.
    Promise.resolve(own.connection.ready).then(
      () => held.revision && onCurrent(),
      () => undefined,
    );
    for await (const update of own.connection) {
      if (signal.aborted) break;
      held = applyWithinLimits(held, update, limits);
      onCurrent();
    }
  }

  const { store, publish } = createLiveStore({ retryMs, follow, snapshotOf });
  return {
    ...store,
    async older() {
      if (held.isFull) {
        throw new HistoryError('limit_reached', 'This store holds all that it can. Raise its limits, or read pages.');
      }
      const own = attempt;
      if (!own?.connection || !held.hasMore) return;
      own.older ??= own.connection.older().finally(() => {
        own.older = undefined;
        publish();
      });
      publish();
      await own.older;
    },
  };
}

/** Checks that each option is a positive number, and fills in the defaults. */
function withDefaults<T extends Record<keyof T, number>>(defaults: T, given: Partial<T>): T {
  const chosen = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of chosen) checkNumber(name, value, { min: 'positive' });
  return { ...defaults, ...Object.fromEntries(chosen) };
}
