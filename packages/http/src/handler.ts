import { HistoryError, type Reader } from '@turntail/core';
import { sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { createFeed, type Feed } from '@turntail/feed';
import { Hono } from 'hono';
import { type Authorize, accessFor } from './access.ts';
import { errorResponse, RequestError } from './errors.ts';
import { liveRoutes } from './live-routes.ts';
import { type Env, readRoutes } from './read-routes.ts';
import { Streams } from './streams.ts';

/** Subscriptions to one session. Each outlasts its stream by a few seconds, so the feed's default of 8 is too few. */
const VIEWERS = 64;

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
  /** Ends every stream, so that the server can stop. The readers stay open. */
  close(): void;
}

/** Makes the read-only routes over some readers. */
export function createHandler(options: HandlerOptions): Handler {
  const { authorize, basePath = '/', onError = console.error } = checkOptions(options);
  const readers = [...options.readers];
  const feed = options.feed ?? createFeed({ limits: { viewers: VIEWERS } });
  const report = (error: unknown) => {
    if (!(error instanceof HistoryError)) onError(error);
  };
  const streams = new Streams(report);

  const app = new Hono<Env>()
    .basePath(basePath)
    .use((c, next) => {
      // Hono would answer HEAD by running GET and dropping the body, which leaves a stream open.
      if (c.req.raw.method === 'HEAD') throw noRoute();
      c.set('access', accessFor(c.req.raw, readers, authorize));
      return next();
    })
    .route('/', liveRoutes(readers, feed, streams))
    .route('/', readRoutes(readers))
    .notFound(() => errorResponse(noRoute()))
    .onError((error) => {
      throw error;
    });

  async function handle(request: Request): Promise<Response> {
    let response: Response;
    try {
      response = await app.fetch(request);
    } catch (error) {
      if (!request.signal.aborted) report(error);
      response = errorResponse(error);
    }
    for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value);
    return response;
  }

  function close(): void {
    streams.close();
    if (!options.feed) feed.close();
  }

  return Object.assign(handle, { close });
}

const noRoute = () => new RequestError('not_found', 'There is no such route. Check the method and the base path.');

function checkOptions(options: HandlerOptions): HandlerOptions {
  const invalid = (message: string) => new HistoryError('invalid_argument', message);
  if (typeof options?.authorize !== 'function') {
    throw invalid('createHandler needs authorize(request, session), which says who may see a session.');
  }
  if (!Array.isArray(options.readers)) throw invalid(`readers must be an array, not ${quote(options.readers)}.`);
  const providers = options.readers.map((reader) => sourceOf(reader).provider);
  const twice = providers.find((provider, index) => providers.indexOf(provider) < index);
  if (twice) throw invalid(`Two readers are for ${quote(twice)}. Give one reader both roots, or make two handlers.`);
  return options;
}
