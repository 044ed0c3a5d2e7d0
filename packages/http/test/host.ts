import { createFeed } from '@turntail/feed';
import { claude } from '@turntail/reader-claude';
import { pi } from '@turntail/reader-pi';
import { play, tempHome, writerContext } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { createParser } from 'eventsource-parser';
import { expect, onTestFinished, vi } from 'vitest';
import { createClient } from '../src/client/index.ts';
import { createHandler } from '../src/index.ts';

export const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Listens to a store, and gives a function that waits for a snapshot. */
export function watch(store) {
  onTestFinished(store.subscribe(() => {}));
  return (expected) => until(() => expect(store.getSnapshot()).toMatchObject(expected));
}

export const saying = (...texts) => ({ status: 'recorded', entries: texts.map((text) => ({ text })) });

/** A handler over a temporary home, with a client that calls it directly. */
export function host({ home = tempHome(), feedLimits = {}, ...options } = {}) {
  const feed = createFeed({ intervalMs: 10, limits: feedLimits });
  const readers = [claude({ home }), pi({ home })];
  const handler = createHandler({ readers, feed, authorize: () => true, basePath: '/api', ...options });
  onTestFinished(() => {
    handler.close();
    feed.close();
  });
  const send = (path, init = {}) => handler(new Request(`http://localhost/api${path}`, init));
  let seed = 0;

  /** Writes a Pi session that can be added to. */
  function write(script, cwd = '/home/dev/shop') {
    const context = writerContext(home, { cwd, seed: seed++ });
    const writer = piWriter(context);
    const add = (...actions) => {
      play(writer, context, actions);
      context.disk.flush();
    };
    add(...script);
    return { provider: 'pi', id: writer.id, path: `/sessions/pi/${writer.id}`, add };
  }

  /** Opens a stream as an EventSource would. */
  async function listen(path, headers = {}) {
    const reader = (await send(path, { headers })).body.pipeThrough(new TextDecoderStream()).getReader();
    const stream = { id: '', lastEventId: '', updates: [], isEnded: false, cancel: () => reader.cancel() };
    const parser = createParser({
      onEvent({ event, id, data }) {
        if (event === 'connection') stream.id = JSON.parse(data);
        if (!event) stream.updates.push(JSON.parse(data));
        stream.lastEventId = id ?? stream.lastEventId;
      },
    });
    void (async () => {
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) parser.feed(chunk.value);
      stream.isEnded = true;
    })();
    await until(() => stream.updates[0].type);
    return stream;
  }

  return { home, readers, handler, send, write, listen, client: createClient({ baseUrl: '', fetch: send }) };
}
