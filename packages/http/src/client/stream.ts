import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { EVENT, LEASE_MS } from '../protocol.ts';
import type { Query, Send } from './transport.ts';

/** Often enough that one slow renewal does not cost the lease. */
const RENEW_MS = LEASE_MS / 2.5;

/** One connection to a feed. It connects when it is iterated, and ends or throws when it is lost. */
export interface Stream<T> extends AsyncIterable<T> {
  readonly ready: Promise<void>;
  older(): Promise<void>;
}

/** Reads server-sent events with `fetch`, since an EventSource can send no headers and shows no error's code. */
export function openStream<T>(send: Send, path: string, query: Query, signal: AbortSignal): Stream<T> {
  const lost = new AbortController();
  const alive = AbortSignal.any([signal, lost.signal]);
  let connection: string | undefined;
  let setReady!: () => void;
  const ready = new Promise<void>((resolve) => {
    setReady = resolve;
  });

  async function ask(action: 'renew' | 'older'): Promise<void> {
    if (connection) await send('POST', `/connections/${connection}/${action}`, {}, alive);
  }

  /** Renewing is also how a dead connection is noticed: it fails, or has no answer by the next time. */
  function keepAlive(): () => void {
    let isAnswered = true;
    const timer = setInterval(async () => {
      try {
        if (!isAnswered || !connection) throw new Error('The server has stopped answering.');
        isAnswered = false;
        await ask('renew');
        isAnswered = true;
      } catch (error) {
        lost.abort(error);
      }
    }, RENEW_MS);
    return () => clearInterval(timer);
  }

  async function* updates(): AsyncGenerator<T> {
    const stop = keepAlive();
    try {
      for await (const { event, data } of eventsOf(await send('GET', path, query, alive))) {
        if (event === EVENT.connection) connection = JSON.parse(data);
        else if (event === EVENT.ready) setReady();
        else if (event === undefined) yield JSON.parse(data);
      }
    } finally {
      stop();
      lost.abort();
    }
  }

  return { ready, older: () => ask('older'), [Symbol.asyncIterator]: updates };
}

async function* eventsOf({ body }: Response): AsyncGenerator<EventSourceMessage> {
  if (!body) return;
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  // Safari cannot iterate a stream.
  const chunks = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await chunks.read(); !chunk.done; chunk = await chunks.read()) {
    parser.feed(chunk.value);
    yield* events.splice(0);
  }
}
