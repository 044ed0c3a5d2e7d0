// One session's requests. A store can have a million, and they are kept between calls, so they are packed into bytes.
import type { Diagnostic } from '@turntail/core';
import type { CheckedRequest } from '@turntail/core/internal';
import { LRUCache } from 'lru-cache';
import type { PricedRequest } from './api.ts';
import { hashKey } from './keys.ts';

/** Each request is a key, and so many whole numbers: its kind, its time and five counts. */
const NUMBERS = 7;
/** A number is written in groups of seven bits, lowest first. The eighth bit says that another group follows. */
const GROUP = 128;
const MAX_NUMBER_BYTES = 8;
const KEY_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** Where all but the longest sessions are packed, before their size is known. */
const scratch = new Uint8Array(256 * 1024);

/** What many of a session's requests have in common. */
export type Kind = Pick<CheckedRequest, 'model' | 'copiedFrom' | 'isTotal' | 'count'>;

/** Most sessions have the same few kinds, and share one list. Parsing it makes copies of the strings, which hold on to no record. */
const kindLists = new LRUCache<string, readonly Kind[]>({ max: 64, memoMethod: (json) => JSON.parse(json) });

/** A request as a ledger gives it back. */
export interface LedgerRequest {
  /** See `hashKey`. */
  key: number;
  /** Epoch milliseconds. */
  at: number;
  kind: Kind;
  /** Undefined if the agent kept no counts. */
  usage?: PricedRequest['usage'];
  recordedUsd?: number;
}

/** Passes on each of a session's requests, and then says what had to be skipped. */
export type ReadRequests = (visit: (request: CheckedRequest) => void) => Promise<Diagnostic[]>;

/** A session's requests, each once. */
export class Ledger {
  readonly kinds: readonly Kind[];
  readonly diagnostics?: Diagnostic[];
  /** The times of its earliest and its latest request. */
  readonly firstAt: number;
  readonly lastAt: number;
  readonly #count: number;
  /** All the keys, then each request's numbers. A count is stored plus one, so that 0 can mean unknown. */
  readonly #packed: ArrayBuffer;
  readonly #recordedUsd?: number[];

  /** Reads a session's requests. Those without a time are taken to be from `updatedAt`. */
  static async read(read: ReadRequests, updatedAt: number): Promise<Ledger> {
    const requests = new Map<number, CheckedRequest>();
    const diagnostics = await read((request) => {
      const key = hashKey(request.key);
      const known = requests.get(key);
      if (known && (request.usage?.output ?? -1) <= (known.usage?.output ?? -1)) return;
      // A key that a reader has cut from a record would keep all of that record in memory.
      request.key = '';
      request.at ??= updatedAt;
      requests.set(key, request);
    });
    return new Ledger([...requests.keys()], [...requests.values()], diagnostics);
  }

  private constructor(keys: number[], requests: CheckedRequest[], diagnostics: Diagnostic[]) {
    const { kinds, indexes } = kindsOf(requests);
    this.kinds = kinds;
    if (diagnostics.length > 0) this.diagnostics = diagnostics;
    this.firstAt = requests.reduce((first, { at = 0 }) => Math.min(first, at), Infinity);
    this.lastAt = requests.reduce((last, { at = 0 }) => Math.max(last, at), -Infinity);
    this.#count = keys.length;
    this.#packed = pack(keys, requests, indexes, this.firstAt);
    if (requests.some(({ usd }) => usd)) this.#recordedUsd = requests.map(({ usd = 0 }) => usd);
  }

  /** The key of each request. */
  get keys(): Float64Array {
    return new Float64Array(this.#packed, 0, this.#count);
  }

  /** Passes on each request, in the order in which they were read. */
  forEach(visit: (request: LedgerRequest) => void): void {
    const bytes = new Uint8Array(this.#packed);
    let offset = this.#count * KEY_BYTES;
    function next(): number {
      for (let value = 0, scale = 1; ; scale *= GROUP) {
        const byte = bytes[offset++] ?? 0;
        value += (byte % GROUP) * scale;
        if (byte < GROUP) return value;
      }
    }

    this.keys.forEach((key, index) => {
      const kind = this.kinds[next()] ?? {};
      const at = this.firstAt + next();
      const usage = usageOf(next(), next(), next(), next(), next());
      visit({ key, at, kind, usage, recordedUsd: this.#recordedUsd?.[index] || undefined });
    });
  }
}

function pack(keys: number[], requests: CheckedRequest[], kinds: number[], firstAt: number): ArrayBuffer {
  const room = keys.length * (KEY_BYTES + NUMBERS * MAX_NUMBER_BYTES);
  const bytes = room <= scratch.length ? scratch : new Uint8Array(room);
  new Float64Array(bytes.buffer).set(keys);
  let offset = keys.length * KEY_BYTES;
  function put(number: number): void {
    let rest = number;
    for (; rest >= GROUP; rest = Math.floor(rest / GROUP)) bytes[offset++] = GROUP + (rest & (GROUP - 1));
    bytes[offset++] = rest;
  }

  requests.forEach(({ at = 0, usage }, index) => {
    put(kinds[index] ?? 0);
    put(at - firstAt);
    put((usage?.input ?? -1) + 1);
    put((usage?.output ?? -1) + 1);
    put((usage?.cacheRead ?? -1) + 1);
    put((usage?.cacheWrite ?? -1) + 1);
    put((usage?.cacheWrite1h ?? -1) + 1);
  });
  return bytes.buffer.slice(0, offset);
}

const countOf = (stored: number): number | undefined => (stored ? stored - 1 : undefined);

function usageOf(input: number, output: number, cacheRead: number, cacheWrite: number, cacheWrite1h: number) {
  if (!(input || output || cacheRead || cacheWrite)) return undefined;
  return {
    input: countOf(input),
    output: countOf(output),
    cacheRead: countOf(cacheRead),
    cacheWrite: countOf(cacheWrite),
    cacheWrite1h: countOf(cacheWrite1h),
  };
}

/** The different kinds among some requests, and the index of each request's. */
function kindsOf(requests: readonly CheckedRequest[]): { kinds: readonly Kind[]; indexes: number[] } {
  const byName = new Map<string, number>();
  let last: Kind | undefined;
  let index = 0;
  const indexes = requests.map((request) => {
    if (last && isSameKind(last, request)) return index;
    const { model, copiedFrom, isTotal, count } = request;
    last = { model, copiedFrom, isTotal, count };
    const name = JSON.stringify(last);
    index = byName.get(name) ?? byName.size;
    byName.set(name, index);
    return index;
  });
  return { kinds: kindLists.memo(`[${[...byName.keys()]}]`), indexes };
}

const isSameKind = (a: Kind, b: Kind): boolean =>
  a.model === b.model && a.copiedFrom === b.copiedFrom && a.isTotal === b.isTotal && a.count === b.count;
