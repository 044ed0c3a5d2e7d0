// A session's requests while they are being read. Each becomes a few numbers at once, so that no record stays in memory.
import type { CheckedRequest } from '@turntail/core/internal';
import { LRUCache } from 'lru-cache';
import { hashKey } from './keys.ts';

/** Each request is so many whole numbers: the index of its kind, its time and five counts. */
export const NUMBERS = 7;
/** Where the time and the count of output lie among them. */
export const TIME = 1;
const OUTPUT = 3;

/** What many of a session's requests have in common. */
export type Kind = Pick<CheckedRequest, 'model' | 'copiedFrom' | 'isTotal' | 'count'>;

/** Most sessions have the same few kinds, and share one list. Parsing it makes copies of the strings, which hold on to no record. */
const kindLists = new LRUCache<string, readonly Kind[]>({ max: 64, memoMethod: (json) => JSON.parse(json) });

/** Takes a session's requests. Of two with one key, it keeps the one with more output. */
export class LedgerDraft {
  /** See `hashKey`. */
  readonly keys: number[] = [];
  /** A count is stored plus one, so that 0 can mean unknown. */
  readonly numbers: number[] = [];
  /** By request, if any has a cost. */
  recordedUsd?: (number | undefined)[];
  readonly #updatedAt: number;
  readonly #indexByKey = new Map<number, number>();
  /** The index of each kind, by its JSON. */
  readonly #kinds = new Map<string, number>();
  #last?: { kind: Kind; index: number };

  /** Requests without a time are taken to be from `updatedAt`. */
  constructor(updatedAt: number) {
    this.#updatedAt = updatedAt;
  }

  /** The different kinds among the requests. */
  get kinds(): readonly Kind[] {
    return kindLists.memo(`[${[...this.#kinds.keys()]}]`);
  }

  add(request: CheckedRequest): void {
    const { numbers, keys } = this;
    const { at = this.#updatedAt, usage, usd } = request;
    const key = hashKey(request.key);
    const index = this.#indexByKey.get(key) ?? keys.length;
    const start = index * NUMBERS;
    if (index === keys.length) {
      this.#indexByKey.set(key, index);
      keys.push(key);
    } else if (stored(usage?.output) <= (numbers[start + OUTPUT] ?? 0)) return;

    numbers[start] = this.#indexOfKind(request);
    numbers[start + TIME] = at;
    numbers[start + 2] = stored(usage?.input);
    numbers[start + OUTPUT] = stored(usage?.output);
    numbers[start + 4] = stored(usage?.cacheRead);
    numbers[start + 5] = stored(usage?.cacheWrite);
    numbers[start + 6] = stored(usage?.cacheWrite1h);
    if (usd !== undefined) this.recordedUsd ??= [];
    if (this.recordedUsd) this.recordedUsd[index] = usd;
  }

  #indexOfKind(request: Kind): number {
    // Neighbouring requests are nearly always of one kind.
    if (this.#last && isSameKind(this.#last.kind, request)) return this.#last.index;
    const { model, copiedFrom, isTotal, count } = request;
    const kind = { model, copiedFrom, isTotal, count };
    const json = JSON.stringify(kind);
    const index = this.#kinds.get(json) ?? this.#kinds.size;
    this.#kinds.set(json, index);
    this.#last = { kind, index };
    return index;
  }
}

const stored = (count = -1): number => count + 1;

const isSameKind = (a: Kind, b: Kind): boolean =>
  a.model === b.model && a.copiedFrom === b.copiedFrom && a.isTotal === b.isTotal && a.count === b.count;
