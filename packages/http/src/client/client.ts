import type {
  Abortable,
  ImageRequest,
  Page,
  Paged,
  Session,
  SessionFilter,
  SessionLocation,
  SessionPage,
  TextPiece,
  TextRequest,
  TurnPage,
  View,
} from '@turntail/core';
import { checkNumber } from '@turntail/core/internal';
import type { Format } from '@turntail/export';
import {
  type ConversationStore,
  createSessionList,
  createStore,
  type SessionListStore,
  type StoreOptions,
} from '@turntail/feed/client';
import type { SearchOptions, SearchStep } from '@turntail/search';
import type { Stats, Trace } from '@turntail/trace';
import type { Spending, SpendOptions } from '@turntail/usage';
import { subscriptionsOver } from './subscriptions.ts';
import { type ClientOptions, type Query, transportFor } from './transport.ts';
import { whileVisible } from './visibility.ts';

/** What names a session. A `Session` will do. */
export type SessionName = Pick<Session, 'provider' | 'id'>;

/** A handler's routes as functions. They reject with a `HistoryError` where the server gives a code. */
export interface Client {
  sessions(options?: SessionFilter & Paged): Promise<SessionPage>;
  session(name: SessionName, options?: Pick<SessionFilter, 'latest'> & Abortable): Promise<Session>;
  page(name: SessionName, options?: { view?: View; around?: string } & Paged): Promise<Page>;
  /** A piece of a text as it was before clipping. */
  text(name: SessionName, options: TextRequest): Promise<TextPiece>;
  /** One raster image of a prompt or a call, for `URL.createObjectURL`. The server's readers need `images: true`. */
  image(name: SessionName, options: ImageRequest): Promise<Blob>;
  /** The command that resumes a session. It is absent where the agent has none, or one that names a file of its store. */
  resume(name: SessionName, options?: Abortable): Promise<Pick<SessionLocation, 'resume'>>;
  turns(name: SessionName, options?: Paged): Promise<TurnPage>;
  stats(name: SessionName, options?: Abortable): Promise<Stats>;
  trace(name: SessionName, options?: { lens?: string; calls?: boolean } & Abortable): Promise<Trace>;
  /** The document, as a response whose body has not been read. */
  export(name: SessionName, options?: { format?: Format; view?: View; whole?: boolean } & Abortable): Promise<Response>;
  /** One step of a search. Follow `cursor` until it is null. */
  search(
    options: { session?: SessionName } & Omit<SearchOptions, 'session' | 'filter' | 'onProblem'>,
  ): Promise<SearchStep>;
  /** The tokens and cost of the sessions that the caller may see, or of one with its subagents. Days are the client's own. */
  usage(
    options?: { session?: SessionName } & Pick<
      SpendOptions,
      'by' | 'from' | 'to' | 'timeZone' | 'cwd' | 'descendants' | 'signal'
    >,
  ): Promise<Spending>;
  /** A conversation that is kept current while it has listeners and the page is visible. */
  conversation(name: SessionName, options?: { view?: View; limit?: number } & StoreOptions): ConversationStore;
  /** The session list, kept current in the same way. While it has a listener of events, that goes on in a hidden page. */
  sessionList(options?: SessionFilter & { limit?: number }): RemoteSessionList;
}

/** A session list whose filter the server applies. */
export interface RemoteSessionList extends SessionListStore {
  /** Replaces the given parts of the filter, as when the person types into a search box. The sessions stay until the new ones arrive. */
  setFilter(filter: SessionFilter): void;
}

const MAX_STREAMS = 3;

const pathOf = ({ provider, id }: SessionName) => `/sessions/${encodeURIComponent(provider)}/${encodeURIComponent(id)}`;

/** Makes a client. All its stores share one connection, which is open only while one of them has listeners. */
export function createClient(options: ClientOptions): Client {
  const send = transportFor(options);
  const subscribe = subscriptionsOver(send, checkNumber('maxStreams', options.maxStreams ?? MAX_STREAMS, { min: 0 }));
  const get = (path: string, { signal, ...query }: Abortable = {}) => send('GET', path, query as Query, signal);
  const json = async <T>(path: string, query?: Abortable) => (await (await get(path, query)).json()) as T;

  return {
    sessions: (query) => json('/sessions', query),
    session: (name, query) => json(pathOf(name), query),
    page: (name, query) => json(`${pathOf(name)}/page`, query),
    text: (name, query) => json(`${pathOf(name)}/text`, query),
    image: async (name, query) => (await get(`${pathOf(name)}/image`, query)).blob(),
    resume: (name, query) => json(`${pathOf(name)}/resume`, query),
    turns: (name, query) => json(`${pathOf(name)}/turns`, query),
    stats: (name, query) => json(`${pathOf(name)}/stats`, query),
    trace: (name, query) => json(`${pathOf(name)}/trace`, query),
    export: (name, query) => get(`${pathOf(name)}/export`, query),
    search: ({ session, ...query }) => json(`${session ? pathOf(session) : ''}/search`, query),
    usage({ session, by, timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone, ...rest } = {}) {
      const query = { ...rest, timeZone, by: by?.join(',') || undefined };
      return json(`${session ? pathOf(session) : ''}/usage`, query);
    },
    conversation(name, { view, limit, ...storeOptions } = {}) {
      const path = `${pathOf(name)}/events`;
      return whileVisible(
        createStore(({ since, signal }) => subscribe(path, { view, limit, since }, signal), storeOptions),
      ).store;
    },
    sessionList(first) {
      let query = { ...first };
      const list = createSessionList((signal, limit = query.limit) =>
        subscribe('/sessions/events', { ...query, limit }, signal),
      );
      const { store, keepAwake } = whileVisible(list);
      return {
        ...store,
        onEvent: (listener) => keepAwake(() => list.onEvent(listener)),
        setFilter(filter) {
          const before = query;
          query = { ...query, ...filter };
          if (JSON.stringify(query) !== JSON.stringify(before)) list.reload();
        },
      };
    },
  };
}
