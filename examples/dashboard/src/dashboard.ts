import type { ReaderOptions } from '@turntail/core';
import { inDirectory } from '@turntail/core/provider';
import { createHandler } from '@turntail/http';
import { claude } from '@turntail/reader-claude';
import { pi } from '@turntail/reader-pi';
import { Hono } from 'hono';

/** The folder whose sessions each access token may see. A real host asks its own accounts. */
export type Projects = ReadonlyMap<string, string>;

/** A host with a route of its own, and two agents' history under `/history`. */
export function createDashboard(projects: Projects, options?: ReaderOptions) {
  const projectOf = (request: Request) =>
    projects.get(request.headers.get('Authorization')?.replace(/^Bearer /, '') ?? '');

  const history = createHandler({
    readers: [claude(options), pi(options)],
    basePath: '/history',
    authorize(request, session) {
      const project = projectOf(request);
      return project !== undefined && inDirectory(session.cwd, project, true);
    },
  });

  const app = new Hono()
    .use(async (c, next) => (projectOf(c.req.raw) ? next() : c.text('Send your token.', 401)))
    .get('/', (c) => c.json({ project: projectOf(c.req.raw) }))
    .all('/history/*', (c) => history(c.req.raw));

  return { fetch: app.fetch, close: history.close };
}
