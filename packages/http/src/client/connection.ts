import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { type Envelope, LEASE_MS } from '../protocol.ts';
import { takeStreamSlot } from './stream-slots.ts';
import type { Send } from './transport.ts';

/** Often enough that one slow renewal does not cost the lease. */
const RENEW_MS = LEASE_MS / 2.5;
/** The wait between polls. It is a feed's default interval, so polling at most doubles an update's delay. */
const POLL_INTERVAL_MS = 250;

/** Is given each event of one subscription: its name, which is undefined for an update, and its data. */
export type Receiver = (event: string | undefined, data: unknown) => void;

/** The client's end of a connection, which carries all its subscriptions. Once lost, it stays lost. */
export class ClientConnection {
  /** The id that the server gave it. */
  readonly id: Promise<string>;
  /** The subscriptions, by key. */
  readonly receivers = new Map<string, Receiver>();
  readonly #send: Send;
  readonly #lifetime = new AbortController();
  /** The callers of `nextPoll`. Undefined once there will be no more polls. */
  #awaitingPoll?: (() => void)[] = [];
  #isAnswering = false;

  constructor(send: Send, maxStreams: number) {
    this.#send = send;
    this.id = this.#open();
    const renewals = setInterval(() => this.#renew().catch(this.close), RENEW_MS);
    this.signal.addEventListener('abort', () => clearInterval(renewals));
    this.#read(maxStreams)
      .catch(this.close)
      .finally(() => this.#stopPolling());
  }

  /** Aborted, with the reason, when the connection is closed or lost. */
  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  /** Sends a request to one of this connection's routes. */
  async post(route: string, signal = this.signal): Promise<void> {
    await this.#send('POST', `/connections/${await this.id}/${route}`, {}, signal);
  }

  /** Resolves when a poll that starts after this call is over, or at once if the connection is not polling. */
  nextPoll(): Promise<void> {
    return new Promise((resolve) => (this.#awaitingPoll ? this.#awaitingPoll.push(resolve) : resolve()));
  }

  readonly close = (reason?: unknown): void => {
    if (this.signal.aborted) return;
    this.#lifetime.abort(reason);
    // The server cannot see a polling client leave. If this request fails too, the lease ends the connection.
    this.post('close', AbortSignal.timeout(RENEW_MS)).catch(() => undefined);
  };

  async #open(): Promise<string> {
    const { id } = (await (await this.#send('POST', '/connections', {}, this.signal)).json()) as { id: string };
    this.#isAnswering = true;
    return id;
  }

  /** Renewing is also how a dead connection is noticed: the request fails, or has no answer by the next renewal. */
  async #renew(): Promise<void> {
    if (!this.#isAnswering) throw new Error('The server has stopped answering.');
    this.#isAnswering = false;
    await this.post('renew');
    this.#isAnswering = true;
  }

  /** Polls until it has a slot, and then reads one stream for as long as that lasts. */
  async #read(maxStreams: number): Promise<void> {
    const path = `/connections/${await this.id}/events`;
    while (!this.signal.aborted) {
      const freeSlot = await takeStreamSlot(maxStreams);
      if (freeSlot) this.#stopPolling();
      const served = this.#awaitingPoll?.splice(0) ?? [];
      try {
        const response = await this.#send('GET', path, { poll: freeSlot ? undefined : true }, this.signal);
        await readEvents(response, this.signal, ({ event, data }) => {
          const envelope: Envelope = JSON.parse(data);
          this.receivers.get(envelope.key)?.(event, envelope.data);
        });
      } finally {
        freeSlot?.();
        for (const resolve of served) resolve();
      }
      if (freeSlot) throw new Error('The connection has ended.');
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    }
  }

  #stopPolling(): void {
    for (const resolve of this.#awaitingPoll ?? []) resolve();
    this.#awaitingPoll = undefined;
  }
}

/** Reads server-sent events from `fetch`, since an EventSource can send no headers and shows no error's code. */
async function readEvents({ body }: Response, signal: AbortSignal, onEvent: (event: EventSourceMessage) => void) {
  if (!body) return;
  const parser = createParser({ onEvent });
  // Safari cannot iterate a stream.
  const chunks = body.pipeThrough(new TextDecoderStream(), { signal }).getReader();
  for (let chunk = await chunks.read(); !chunk.done; chunk = await chunks.read()) parser.feed(chunk.value);
}
