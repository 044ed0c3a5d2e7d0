import { type Reader, turns } from '@turntail/core';
import { exportSession } from '@turntail/export';
import { search } from '@turntail/search';
import { stats, trace } from '@turntail/trace';
import { Hono } from 'hono';
import type { Access } from './access.ts';
import { imageResponse } from './image.ts';
import { optionsOf, QUERIES } from './query.ts';
import { resumeOf } from './resume.ts';

/** What every route is given. */
export interface Env {
  Variables: { access: Access };
}

/** The path of one session. */
export const SESSION = '/sessions/:provider/:id';

/** The routes that answer once. */
export function readRoutes(readers: Reader[]): Hono<Env> {
  return new Hono<Env>()
    .get('/sessions', async (c) => Response.json(await c.var.access.sessions(optionsOf(c.req.raw, QUERIES.sessions))))
    .get('/search', async (c) => {
      const options = optionsOf(c.req.raw, QUERIES.search);
      return Response.json(await search(readers, { ...options, filter: c.var.access.allows }));
    })
    .get(SESSION, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      const options = optionsOf(c.req.raw, QUERIES.session);
      return Response.json(options.latest ? await reader.session(session.id, options) : session);
    })
    .get(`${SESSION}/page`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      return Response.json(await reader.page(session.id, optionsOf(c.req.raw, QUERIES.page)));
    })
    .get(`${SESSION}/text`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      return Response.json(await reader.text(session.id, optionsOf(c.req.raw, QUERIES.text)));
    })
    .get(`${SESSION}/image`, async (c) =>
      imageResponse(await c.var.access.open(c.req.param()), optionsOf(c.req.raw, QUERIES.image)),
    )
    .get(`${SESSION}/resume`, async (c) =>
      Response.json({ resume: await resumeOf(await c.var.access.open(c.req.param()), c.req.raw.signal) }),
    )
    .get(`${SESSION}/turns`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      return Response.json(await turns(reader, session.id, optionsOf(c.req.raw, QUERIES.turns)));
    })
    .get(`${SESSION}/search`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      // Each subagent must be authorized too.
      const within = { session: session.id, filter: c.var.access.allows };
      return Response.json(await search(reader, { ...optionsOf(c.req.raw, QUERIES.search), ...within }));
    })
    .get(`${SESSION}/stats`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      return Response.json(await stats(reader, session.id, { signal: c.req.raw.signal }));
    })
    .get(`${SESSION}/trace`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      const traced = await trace(reader, session.id, optionsOf(c.req.raw, QUERIES.trace));
      // A lens leads to a subagent's session, which must be authorized too.
      if (traced.session.id !== session.id) await c.var.access.open({ ...session, id: traced.session.id });
      return Response.json(traced);
    })
    .get(`${SESSION}/export`, async (c) => {
      const { reader, session } = await c.var.access.open(c.req.param());
      const document = await exportSession(reader, session.id, optionsOf(c.req.raw, QUERIES.export));
      const disposition = `attachment; filename="${document.fileName}"`;
      const headers = { 'Content-Type': document.contentType, 'Content-Disposition': disposition };
      return new Response(toBody(document), { headers });
    });
}

function toBody(chunks: AsyncIterable<string>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(encoder.encode(next.value));
    },
    cancel: async () => void (await iterator.return?.()),
  });
}
