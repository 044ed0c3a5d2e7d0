import { type Address, type Answer, listen } from './client.ts';

/** How often to look for a Pi that has opened the session since. */
const LOOK_MS = 1000;
/** How long to leave a socket that is dead, full or silent. */
const RETRY_MS = 5000;

/** A subscription to whichever Pi has a session open, now or later. It has no timer: the feed's checks drive it. */
export class Link {
  /** The newest word from Pi, or undefined while there is none to hear from. */
  answer: Answer;
  readonly #find: () => Address | undefined;
  readonly #wake: () => void;
  readonly #signal: AbortSignal;
  #hangUp?: () => void;
  #nextLook = 0;
  #tried?: { identity: string; until: number };

  constructor(find: () => Address | undefined, wake: () => void, signal: AbortSignal) {
    this.#find = find;
    this.#wake = wake;
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#hangUp?.(), { once: true });
  }

  /** Connects, if it is time to try. What it gives then settles with Pi's first answer, or with the failure. */
  look(): Promise<void> | undefined {
    const now = performance.now();
    if (this.#hangUp || this.#signal.aborted || now < this.#nextLook) return undefined;
    this.#nextLook = now + LOOK_MS;
    const address = this.#find();
    if (!address || (address.identity === this.#tried?.identity && now < this.#tried.until)) return undefined;
    this.#tried = { identity: address.identity, until: now + RETRY_MS };

    return new Promise((answered) => {
      this.#hangUp = listen(address, 'subscribe', (answer) => {
        if (!answer || answer instanceof Error) this.#hangUp = undefined;
        const isNews = answer !== this.answer;
        this.answer = answer;
        answered();
        if (isNews && !this.#signal.aborted) this.#wake();
      });
    });
  }
}
