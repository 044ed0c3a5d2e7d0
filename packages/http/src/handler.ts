import { HistoryError, type Reader } from '@turntail/core';
import { sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { createFeed, type Feed } from '@turntail/feed';
import type { Price } from '@turntail/usage';
import { Hono } from 'hono';
import { type Authorize, accessFor } from './access.ts';
import { Connections, type HandlerLimits } from './connections.ts';
import { errorResponse, RequestError } from './errors.ts';
import { liveRoutes } from './live-routes.ts';
import { type Env, readRoutes } from './read-routes.ts';
import { usageRoutes } from './usage-routes.ts';

/** The handler's own feed has room for this many full connections, so that one client cannot use it up. */
const FULL_CONNECTIONS = 4;
/** A low `limits.subscriptions` does not shrink the handler's own feed below this. */
const MIN_FEED_SIZE = 256;

const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "default-src 'none'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
};

/** What `createHandler` takes. */
export interface HandlerOptions {
  /** One for each provider that is served. */
  readers: readonly Reader[];
  /** Asked about every session before anything of it is sent, and again for each update. */
  authorize: Authorize;
  /**
   * Asked about every request before it reads or holds anything. Only `true` admits it, and any other gets a 403. Without
   * this, a caller who may see no session can still hold connections and live lists. Default: admits all.
   */
  admit?(request: Request): boolean | Promise<boolean>;
  /** Prices the requests whose cost no agent recorded, for the usage routes: `listPrice`, say. Default: leaves them unpriced. */
  price?: Price;
  limits?: Partial<HandlerLimits>;
  /** The path that the routes are under, such as `/api/history`. Default: the root. */
  basePath?: string;
  /** A feed with the host's own limits or fence. The host closes it. */
  feed?: Feed;
  /** Told of each fault that is no `HistoryError`, which the browser sees only as `internal`. Default: logs it. */
  onError?(error: unknown): void;
}

/** Answers requests, in any server that speaks the Fetch API. */
export interface Handler {
  (request: Request): Promise<Response>;
  /** The `basePath` that it was made with. */
  readonly basePath?: string;
  /** Ends every stream, so that the server can stop. The readers stay open. */
  close(): void;
}

/** Makes the read-only routes over some readers. */
export function createHandler(options: HandlerOptions): Handler {
  const { authorize, admit, basePath = '/', onError = console.error } = checkOptions(options);
  const readers = [...options.readers];
  const connections = new Connections(options.limits);
  const feedSize = Math.max(FULL_CONNECTIONS * connections.limits.subscriptions, MIN_FEED_SIZE);
  const feed = options.feed ?? createFeed({ limits: { sources: feedSize, viewers: feedSize } });
  const report = (error: unknown) => {
    if (!(error instanceof HistoryError)) onError(error);
  };

  const app = new Hono<Env>()
    .basePath(basePath)
    .use((c, next) => {
      // Hono would answer HEAD by running GET and dropping the body, which leaves a stream open.
      if (c.req.raw.method === 'HEAD') throw noRoute();
      c.set('access', accessFor(c.req.raw, readers, authorize, report));
      return next();
    })
    .route('/', liveRoutes({ readers, feed, connections, report }))
    .route('/', readRoutes(readers))
    .route('/', usageRoutes(readers, options.price))
    .notFound(() => errorResponse(noRoute()))
    .onError((error) => {
      throw error;
    });

  async function handle(request: Request): Promise<Response> {
    let response: Response;
    try {
      if (admit && (await admit(request)) !== true) throw notAdmitted();
      response = await app.fetch(request);
    } catch (error) {
      if (!request.signal.aborted) report(error);
      response = errorResponse(error);
    }
    for (const [name, value] of Object.entries(HEADERS)) {
      if (!response.headers.has(name)) response.headers.set(name, value);
    }
    return response;
  }

  function close(): void {
    connections.close();
    if (!options.feed) feed.close();
  }

  return Object.assign(handle, { basePath, close });
}

const notAdmitted = () => new RequestError('access_denied', 'The server does not admit this request. Sign in again.');
const noRoute = () => new RequestError('not_found', 'There is no such route. Check the method and the base path.');

function checkOptions(options: HandlerOptions): HandlerOptions {
  const invalid = (message: string) => new HistoryError('invalid_argument', message);
  if (typeof options?.authorize !== 'function') {
    throw invalid('createHandler needs authorize(request, session), which says who may see a session.');
  }
  for (const [name, value] of Object.entries({ admit: options.admit, price: options.price })) {
    if (value !== undefined && typeof value !== 'function') {
      throw invalid(`${name} must be a function, not ${quote(value)}.`);
    }
  }
  if (!Array.isArray(options.readers)) throw invalid(`readers must be an array, not ${quote(options.readers)}.`);
  const providers = options.readers.map((reader) => sourceOf(reader).provider);
  const twice = providers.find((provider, index) => providers.indexOf(provider) < index);
  if (twice) throw invalid(`Two readers are for ${quote(twice)}. Give one reader both roots, or make two handlers.`);
  return options;
}
