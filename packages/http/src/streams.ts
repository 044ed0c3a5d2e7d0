import { RequestError } from './errors.ts';
import { EVENT, LEASE_MS } from './protocol.ts';

const RETRY_MS = 500;

/** One server-sent event. Its data is sent as JSON, which has no line breaks. */
export interface ServerEvent {
  event?: string;
  id?: string;
  data: unknown;
}

/** What a stream carries. */
export interface StreamSource {
  events: AsyncIterator<ServerEvent>;
  older?(): Promise<void>;
  /** Called once, however the stream ends. */
  release(): void;
}

/** A stream that is open. */
export interface Connection {
  renew(): void;
  older(): Promise<void>;
  end(): void;
}

const encoder = new TextEncoder();

function encode({ event, id, data }: ServerEvent): Uint8Array {
  const fields = Object.entries({ event, id, data: JSON.stringify(data) }).filter(([, value]) => value !== undefined);
  return encoder.encode(`${fields.map(([name, value]) => `${name}: ${value}\n`).join('')}\n`);
}

/** A handler's open streams. Each has an id and a subscription of its own, so none can end another. */
export class Streams {
  readonly #open = new Map<string, Connection>();
  readonly #onError: (error: unknown) => void;

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  /** Answers with a stream that takes an event only when the client has room for it. */
  respond(source: StreamSource, signal: AbortSignal): Response {
    const id = crypto.randomUUID();
    let controller!: ReadableStreamDefaultController<Uint8Array>;
    let lease: ReturnType<typeof setTimeout> | undefined;

    const release = (): boolean => {
      if (!this.#open.delete(id)) return false;
      clearTimeout(lease);
      signal.removeEventListener('abort', end);
      source.release();
      return true;
    };
    const end = (): void => {
      if (release()) controller.close();
    };
    const renew = (): void => {
      clearTimeout(lease);
      lease = setTimeout(end, LEASE_MS);
      // Proxies close a silent stream. The line also tells an EventSource how soon to come back.
      if ((controller.desiredSize ?? 0) > 0) controller.enqueue(encoder.encode(`retry: ${RETRY_MS}\n\n`));
    };
    const pull = async (): Promise<void> => {
      try {
        const next = await source.events.next();
        if (next.done) end();
        else if (this.#open.has(id)) controller.enqueue(encode(next.value));
      } catch (error) {
        end();
        this.#onError(error);
      }
    };
    const start = (given: typeof controller): void => {
      controller = given;
      renew();
      controller.enqueue(encode({ event: EVENT.connection, data: id }));
    };

    this.#open.set(id, { renew, end, older: async () => source.older?.() });
    const body = new ReadableStream<Uint8Array>({ start, pull, cancel: () => void release() });
    signal.addEventListener('abort', end);
    if (signal.aborted) end();
    return new Response(body, { headers: { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' } });
  }

  /** The connection with this id. Only its own client has been told the id. */
  find(id: string): Connection {
    const connection = this.#open.get(id);
    if (connection) return connection;
    throw new RequestError('not_found', 'This connection has ended. Connect again.');
  }

  close(): void {
    for (const { end } of this.#open.values()) end();
  }
}
