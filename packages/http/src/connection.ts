import { RequestError } from './errors.ts';
import { LEASE_MS } from './protocol.ts';

/** How soon an EventSource is told to reconnect. */
const RETRY_MS = 500;
/** How long a poll's response stays open. It is enough for a subscription that is behind to send several updates. */
const POLL_MS = 20;

/** One server-sent event. Its data is sent as JSON, which has no line breaks. */
export interface ServerEvent {
  event?: string;
  id?: string;
  data: unknown;
}

/** A conversation or a session list, as a connection carries it. */
export interface EventFeed {
  events: AsyncIterable<ServerEvent>;
  older?(): Promise<void>;
  /** Called once, when the connection no longer carries it. */
  close(): void;
}

/** The response through which a connection is being read. */
interface Output {
  controller: ReadableStreamDefaultController<Uint8Array>;
  /** Ends the response, and leaves the connection open. */
  close(): void;
}

const encoder = new TextEncoder();

function encode({ event, id, data }: ServerEvent): Uint8Array {
  const fields = Object.entries({ event, id, data: JSON.stringify(data) }).filter(([, value]) => value !== undefined);
  return encoder.encode(`${fields.map(([name, value]) => `${name}: ${value}\n`).join('')}\n`);
}

/**
 * One client's subscriptions, and the events that wait for it. Each subscription has at most one event waiting, and they
 * are sent in turn. So a busy subscription cannot starve the others, and a slow client's backlog stays in the feed.
 */
export class Connection {
  /** Whoever knows it can read and end the connection. Only its own client is told. */
  readonly id = crypto.randomUUID();
  readonly #maxSubscriptions: number;
  readonly #onEnd: () => void;
  readonly #subscriptions = new Map<string, EventFeed>();
  /** Oldest first. `resume` lets the subscription produce its next event. */
  readonly #waiting = new Map<EventFeed, { event: ServerEvent; resume(): void }>();
  #output?: Output;
  #lease?: ReturnType<typeof setTimeout>;

  constructor(maxSubscriptions: number, onEnd: () => void) {
    this.#maxSubscriptions = maxSubscriptions;
    this.#onEnd = onEnd;
    this.renew();
  }

  /** Carries a feed under a key, and resolves when that is over. It throws, without calling `open`, if it has no room. */
  subscribe(key: string, open: () => EventFeed): Promise<void> {
    if (this.#subscriptions.has(key)) throw new RequestError('invalid_argument', 'key is in use on this connection.');
    if (this.#subscriptions.size >= this.#maxSubscriptions) {
      const message = `One connection may hold ${this.#maxSubscriptions} conversations and lists. Close one first.`;
      throw new RequestError('limit_reached', message);
    }
    const feed = open();
    this.#subscriptions.set(key, feed);
    return this.#carry(key, feed);
  }

  unsubscribe(key: string): void {
    const feed = this.#subscriptions.get(key);
    if (!feed) return;
    this.#subscriptions.delete(key);
    this.#waiting.get(feed)?.resume();
    this.#waiting.delete(feed);
    feed.close();
  }

  /** Asks a conversation or a list for its next older page, which comes as an event. */
  async older(key: string): Promise<void> {
    const feed = this.#subscriptions.get(key);
    if (!feed) throw new RequestError('not_found', 'This subscription has ended. Subscribe again.');
    await feed.older?.();
  }

  /**
   * Answers with the events as they come, in place of any earlier response. A poll's response ends by itself after a
   * moment. If the client breaks off a response, events may be lost, so that ends the connection.
   */
  respond(signal: AbortSignal, { isPoll = false } = {}): Response {
    this.#output?.close();
    const timer = isPoll ? setTimeout(() => output.close(), POLL_MS) : undefined;
    const detach = (): boolean => {
      if (this.#output !== output) return false;
      this.#output = undefined;
      clearTimeout(timer);
      signal.removeEventListener('abort', this.end);
      return true;
    };
    let output!: Output;
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        output = { controller, close: () => void (detach() && controller.close()) };
      },
      pull: () => this.#flush(),
      cancel: () => void (detach() && this.end()),
    });
    this.#output = output;
    this.#sendHeartbeat();
    signal.addEventListener('abort', this.end);
    if (signal.aborted) this.end();
    // Compression and proxies would hold events back until they had a buffer full.
    const unbuffered = { 'Cache-Control': 'no-store, no-transform', 'X-Accel-Buffering': 'no' };
    return new Response(body, { headers: { 'Content-Type': 'text/event-stream', ...unbuffered } });
  }

  /** Restarts the lease. */
  renew(): void {
    clearTimeout(this.#lease);
    this.#lease = setTimeout(this.end, LEASE_MS);
    this.#sendHeartbeat();
  }

  readonly end = (): void => {
    clearTimeout(this.#lease);
    for (const key of this.#subscriptions.keys()) this.unsubscribe(key);
    this.#output?.close();
    this.#onEnd();
  };

  async #carry(key: string, feed: EventFeed): Promise<void> {
    const isSubscribed = () => this.#subscriptions.get(key) === feed;
    try {
      for await (const event of feed.events) {
        if (!isSubscribed()) break;
        await new Promise<void>((resume) => {
          this.#waiting.set(feed, { event, resume });
          this.#flush();
        });
      }
    } finally {
      if (isSubscribed()) this.unsubscribe(key);
    }
  }

  #flush(): void {
    for (const [feed, { event, resume }] of this.#waiting) {
      if (!this.#hasRoom) return;
      this.#waiting.delete(feed);
      this.#output?.controller.enqueue(encode(event));
      resume();
    }
  }

  /** Proxies close a silent stream. The line also tells an EventSource how soon to come back. */
  #sendHeartbeat(): void {
    if (this.#hasRoom) this.#output?.controller.enqueue(encoder.encode(`retry: ${RETRY_MS}\n\n`));
  }

  get #hasRoom(): boolean {
    return (this.#output?.controller.desiredSize ?? 0) > 0;
  }
}
