import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { join } from 'node:path';
import { HistoryError, type Reader } from '@turntail/core';
import { quote } from '@turntail/core/provider';
import { createHandler, toNodeListener } from '@turntail/http';
import { listPrice } from '@turntail/usage/prices';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { getMimeType } from 'hono/utils/mime';
import { hasToken, isFromOwnOrigin } from './guard.ts';

const PAGE_HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'Cache-Control': 'no-cache',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

/** What `startServer` takes. */
export interface ServerOptions {
  readers: Reader[];
  /** The folder of the built viewer. */
  assets: string;
  token: string;
  host: string;
  port: number;
  /** The names by which it may be reached, besides `localhost` and addresses. */
  names?: string[];
}

const refusal = (status: number, message: string) =>
  Response.json({ error: { code: 'access_denied', message } }, { status });

const pageFile = (name: string, body: string | Uint8Array<ArrayBuffer>) =>
  new Response(body, { headers: { ...PAGE_HEADERS, 'Content-Type': getMimeType(name) ?? 'application/octet-stream' } });

/** Tells the page what its providers are called, so that it needs no list of its own. */
function withProviderNames(page: string, readers: Reader[]): string {
  const names = JSON.stringify(readers.map(({ provider, source }) => [provider, source.name]));
  return page.replace('</head>', (end) => `${html`<meta name="providers" content="${names}">`}${end}`);
}

/** Serves the viewer and its routes. The link holds the token in its fragment, which a browser never sends. */
export async function startServer({ readers, assets, token, host, port, names = [] }: ServerOptions) {
  const handler = createHandler({
    readers,
    basePath: '/api',
    authorize: (request) => hasToken(request, token),
    price: listPrice,
  });
  const app = new Hono()
    .use(async (c, next) =>
      isFromOwnOrigin(c.req.raw, [host, ...names])
        ? next()
        : refusal(403, 'This Host or Origin is not allowed. Name a host with --allow-host.'),
    )
    .use('/api/*', async (c, next) =>
      hasToken(c.req.raw, token)
        ? next()
        : refusal(401, 'Open the link that turntail serve printed. It changes with each start.'),
    )
    // The page asks this before it stores a link's token.
    .get('/api/token', (c) => c.body(null, 204, { 'Cache-Control': 'no-store' }))
    .all('/api/*', (c) => handler(c.req.raw))
    .get('/', async () =>
      pageFile('index.html', withProviderNames(await readFile(join(assets, 'index.html'), 'utf8'), readers)),
    )
    .get('/:name', async (c) => {
      const name = c.req.param('name');
      const isBuilt = name !== 'index.html' && (await readdir(assets)).includes(name);
      return isBuilt ? pageFile(name, new Uint8Array(await readFile(join(assets, name)))) : c.notFound();
    });

  const server = createServer(toNodeListener(async (request) => app.fetch(request))).listen(port, host);
  await once(server, 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new HistoryError(
      'invalid_argument',
      `Cannot listen on ${quote(host)}, port ${port} (${code}). Choose another --port or --host.`,
    );
  });
  const origin = `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return {
    link: `${origin}/#token=${encodeURIComponent(token)}`,
    close(): void {
      handler.close();
      server.close().closeAllConnections();
    },
  };
}
