// One session's requests. A store can have a million, and they are kept between calls, so they lie in typed arrays.
import { type Diagnostic, HistoryError } from '@turntail/core';
import type { CheckedRequest } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import type { Price, PricedRequest } from './api.ts';
import { isoOf } from './calendar.ts';

/** Where each whole number lies among those of one request. A count is stored plus one, so that 0 can mean unknown. */
const [INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, CACHE_WRITE_1H, KIND, WIDTH] = [0, 1, 2, 3, 4, 5, 6];
const MAX_UINT32 = 2 ** 32 - 1;
/** In place of an estimate. */
const [NOT_ASKED, UNPRICED] = [-2, -1];

/** What many of a session's requests have in common. */
export type Kind = Pick<CheckedRequest, 'model' | 'copiedFrom' | 'isTotal' | 'count'>;

/** Passes on each of a session's requests, and then says what had to be skipped. */
export type ReadRequests = (visit: (request: CheckedRequest) => void) => Promise<Diagnostic[]>;

/** A session's requests, each once. A request is named by its index. */
export class Ledger {
  /** The hash of each request's key. */
  readonly keys: Float64Array;
  /** Epoch milliseconds. */
  readonly times: Float64Array;
  readonly kinds: Kind[] = [];
  readonly diagnostics: Diagnostic[];
  readonly #numbers: Uint32Array | Float64Array;
  readonly #recordedUsd?: Float64Array;
  #estimates?: { price: Price; usd: Float64Array };

  /** Reads a session's requests. Those without a time are taken to be from `updatedAt`. */
  static async read(read: ReadRequests, updatedAt: number): Promise<Ledger> {
    const requests = new Map<number, CheckedRequest>();
    const diagnostics = await read((request) => {
      const key = hash(request.key);
      const known = requests.get(key);
      if (known && (request.usage?.output ?? -1) <= (known.usage?.output ?? -1)) return;
      // A key that a reader has cut from a record would keep all of that record in memory.
      request.key = '';
      requests.set(key, request);
    });
    return new Ledger(new Float64Array(requests.keys()), [...requests.values()], updatedAt, diagnostics);
  }

  private constructor(keys: Float64Array, requests: CheckedRequest[], updatedAt: number, diagnostics: Diagnostic[]) {
    this.diagnostics = diagnostics;
    this.keys = keys;
    this.times = new Float64Array(requests.length);
    this.#numbers = new (requests.some(isHuge) ? Float64Array : Uint32Array)(requests.length * WIDTH);
    if (requests.some(({ usd }) => usd)) this.#recordedUsd = Float64Array.from(requests, ({ usd = 0 }) => usd);

    const kinds = new Map<string, number>();
    let [last, kind]: [Kind | undefined, number] = [undefined, 0];
    requests.forEach((request, index) => {
      const { at = updatedAt, usage, model, copiedFrom, isTotal, count } = request;
      if (!last || !isSameKind(last, request)) {
        last = { model, copiedFrom, isTotal, count };
        const name = JSON.stringify(last);
        // Parsing makes copies of the strings, which hold on to no record.
        kind = kinds.get(name) ?? this.kinds.push(JSON.parse(name)) - 1;
        kinds.set(name, kind);
      }
      const start = index * WIDTH;
      this.times[index] = at;
      this.#numbers[start + INPUT] = (usage?.input ?? -1) + 1;
      this.#numbers[start + OUTPUT] = (usage?.output ?? -1) + 1;
      this.#numbers[start + CACHE_READ] = (usage?.cacheRead ?? -1) + 1;
      this.#numbers[start + CACHE_WRITE] = (usage?.cacheWrite ?? -1) + 1;
      this.#numbers[start + CACHE_WRITE_1H] = (usage?.cacheWrite1h ?? -1) + 1;
      this.#numbers[start + KIND] = kind;
    });
  }

  kind(index: number): Kind {
    return this.kinds[this.#numbers[index * WIDTH + KIND] ?? 0] ?? {};
  }

  /** A request's tokens, or undefined if the agent kept none. */
  usage(index: number): PricedRequest['usage'] | undefined {
    const input = this.#count(index, INPUT);
    const output = this.#count(index, OUTPUT);
    const cacheRead = this.#count(index, CACHE_READ);
    const cacheWrite = this.#count(index, CACHE_WRITE);
    if ((input ?? output ?? cacheRead ?? cacheWrite) === undefined) return undefined;
    return { input, output, cacheRead, cacheWrite, cacheWrite1h: this.#count(index, CACHE_WRITE_1H) };
  }

  recordedUsd(index: number): number | undefined {
    return this.#recordedUsd?.[index] || undefined;
  }

  /** What `price` says of a request. It is asked once, until another function is passed. */
  estimatedUsd(index: number, provider: string, price: Price): number | undefined {
    if (this.#estimates?.price !== price) {
      this.#estimates = { price, usd: new Float64Array(this.keys.length).fill(NOT_ASKED) };
    }
    const { usd } = this.#estimates;
    if (usd[index] === NOT_ASKED) usd[index] = this.#ask(index, provider, price) ?? UNPRICED;
    return usd[index] === UNPRICED ? undefined : usd[index];
  }

  #ask(index: number, provider: string, price: Price): number | undefined {
    const usage = this.usage(index);
    const { model, isTotal } = this.kind(index);
    const usd = usage && price({ provider, model, at: isoOf(this.times[index] ?? 0), usage, isTotal });
    if (usd === undefined || (Number.isFinite(usd) && usd >= 0)) return usd;
    throw new HistoryError(
      'invalid_argument',
      `price must return a number of dollars or undefined, but for the model ${quote(model)} it returned ${quote(usd)}.`,
    );
  }

  #count(index: number, field: number): number | undefined {
    const stored = this.#numbers[index * WIDTH + field];
    return stored ? stored - 1 : undefined;
  }
}

const isSameKind = (a: Kind, b: Kind): boolean =>
  a.model === b.model && a.copiedFrom === b.copiedFrom && a.isTotal === b.isTotal && a.count === b.count;

const isHuge = ({ usage }: CheckedRequest): boolean =>
  Math.max(usage?.input ?? 0, usage?.output ?? 0, usage?.cacheRead ?? 0, usage?.cacheWrite ?? 0) >= MAX_UINT32;

/**
 * 53 bits of two multiplicative hashes, since a digest from `node:crypto` costs more than reading the request did. Among a
 * million keys, the chance that any two share a hash is about 1 in 18,000.
 */
function hash(key: string): number {
  let low = 0x811c9dc5 | 0;
  let high = 0x2545f491;
  for (let index = 0; index < key.length; index++) {
    const code = key.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9e3779b1);
    high = Math.imul(high ^ code, 0x85ebca6b);
    low ^= low >>> 15;
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
