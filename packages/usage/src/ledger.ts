// One session's requests. A store can have a million, and they are kept between calls, so they are packed into bytes.
import type { Diagnostic } from '@turntail/core';
import type { CheckedRequest } from '@turntail/core/internal';
import type { PricedRequest } from './api.ts';
import { type Kind, LedgerDraft, NUMBERS, TIME } from './ledger-draft.ts';

/** A number is written in groups of seven bits, lowest first. The eighth bit says that another group follows. */
const GROUP = 128;
const MAX_NUMBER_BYTES = 8;
const KEY_BYTES = Float64Array.BYTES_PER_ELEMENT;
/** Where all but the longest sessions are packed, before their size is known. */
const scratch = new Uint8Array(256 * 1024);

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
  /** All the keys, then each request's numbers, in which a time counts from `firstAt`. */
  readonly #packed: ArrayBuffer;
  readonly #recordedUsd?: readonly (number | undefined)[];

  /** Reads a session's requests. Those without a time are taken to be from `updatedAt`. */
  static async read(read: ReadRequests, updatedAt: number): Promise<Ledger> {
    const draft = new LedgerDraft(updatedAt);
    return new Ledger(draft, await read((request) => draft.add(request)));
  }

  private constructor(draft: LedgerDraft, diagnostics: Diagnostic[]) {
    this.kinds = draft.kinds;
    if (diagnostics.length > 0) this.diagnostics = diagnostics;
    this.#count = draft.keys.length;
    const { packed, firstAt, lastAt } = pack(draft);
    this.#packed = packed;
    this.firstAt = firstAt;
    this.lastAt = lastAt;
    this.#recordedUsd = draft.recordedUsd;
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
      visit({ key, at, kind, usage, recordedUsd: this.#recordedUsd?.[index] });
    });
  }
}

function pack({ keys, numbers }: LedgerDraft): { packed: ArrayBuffer; firstAt: number; lastAt: number } {
  let [firstAt, lastAt] = [Infinity, -Infinity];
  for (let index = TIME; index < numbers.length; index += NUMBERS) {
    firstAt = Math.min(firstAt, numbers[index] ?? 0);
    lastAt = Math.max(lastAt, numbers[index] ?? 0);
  }
  const room = keys.length * (KEY_BYTES + NUMBERS * MAX_NUMBER_BYTES);
  const bytes = room <= scratch.length ? scratch : new Uint8Array(room);
  new Float64Array(bytes.buffer).set(keys);
  let offset = keys.length * KEY_BYTES;
  for (let index = 0; index < numbers.length; index++) {
    let rest = (numbers[index] ?? 0) - (index % NUMBERS === TIME ? firstAt : 0);
    for (; rest >= GROUP; rest = Math.floor(rest / GROUP)) bytes[offset++] = GROUP + (rest & (GROUP - 1));
    bytes[offset++] = rest;
  }
  return { packed: bytes.buffer.slice(0, offset), firstAt, lastAt };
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
