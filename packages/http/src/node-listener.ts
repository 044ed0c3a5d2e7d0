import type { IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Handler } from './handler.ts';

/**
 * Adapts a handler to `node:http`, Express and Connect. It works when mounted at a path, as by
 * `app.use('/history', listener)`. The handler then needs no `basePath`; if it has one, that is the whole path.
 */
export function toNodeListener(
  handler: ((request: Request) => Promise<Response>) & Pick<Handler, 'basePath'>,
): (request: IncomingMessage & { originalUrl?: string }, response: ServerResponse) => Promise<void> {
  const listener = getRequestListener((request) => handler(request), { overrideGlobalObjects: false });
  const hasBasePath = (handler.basePath ?? '').replaceAll('/', '') !== '';
  return (request, response) => {
    // Express takes the mount path off `url`, and keeps the whole in `originalUrl`.
    if (hasBasePath) request.url = request.originalUrl ?? request.url;
    return listener(request, response);
  };
}
