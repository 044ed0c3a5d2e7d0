import type { Block, DraftCall, Scan } from '@turntail/core/provider';
import type { Ending } from './endings.ts';
import type { Row } from './history.ts';
import { finishCall, type Output, startCall } from './tools.ts';

/** A command that is left running ends some responses after its call. One that ends later than this keeps its first outcome. */
const REACH = 16;
const MOST_HELD = 4096;
/** `exec` starts a script, and `wait` goes on with one that has paused. */
const SCRIPTS = new Set(['exec', 'wait']);

interface Held {
  record: Output | Ending;
  bytes: number;
  age: number;
}

/** Joins calls to their outputs and endings, which a walk meets first. */
export class Outcomes {
  readonly #scan: Scan;
  readonly #mostBytes: number;
  /** Newest first. */
  #held: Held[] = [];

  constructor(scan: Scan, mostBytes: number) {
    this.#scan = scan;
    this.#mostBytes = mostBytes;
  }

  /** Whether every outcome met so far has found its call. */
  get isSettled(): boolean {
    return this.#held.length === 0;
  }

  /** The blocks of a group, with its calls finished and each script followed by what it ran. Groups come newest first. */
  blocksOf(group: readonly Row[]): Block[] {
    const blocks: Block[] = [];
    for (const { record, bytes } of group.toReversed()) {
      if (record.type === 'output' || record.type === 'ending') this.#held.push({ record, bytes, age: 0 });
      if (record.type !== 'block') continue;
      if (!('call' in record.block)) blocks.push(record.block);
      else for (const call of this.#finish(record.block.call)) blocks.push({ call });
    }
    this.#forgetOldest();
    return blocks.reverse();
  }

  /** A call and its inner calls, newest first. */
  #finish(call: DraftCall): DraftCall[] {
    const calls: DraftCall[] = [];
    let output: Output | undefined;
    let ending: Ending | undefined;
    this.#held = this.#held.filter(({ record }) => {
      if (record.id === call.id && record.type === 'output') output = record;
      else if (record.id === call.id && record.type === 'ending') ending = record;
      else if (record.type === 'ending' && record.inner && SCRIPTS.has(call.name)) {
        const inner = startCall(record.id, record.inner.name, record.inner.input);
        calls.push({ ...finishCall(inner, undefined, record), parent: call.id });
      } else return true;
      return false;
    });
    return [...calls, finishCall(call, output, ending)];
  }

  #forgetOldest(): void {
    let [count, bytes] = [0, 0];
    this.#held = this.#held.reverse().filter((held) => {
      bytes += held.bytes;
      if (++held.age <= REACH && ++count <= MOST_HELD && bytes <= this.#mostBytes) return true;
      this.#scan.note('orphan_result');
      return false;
    });
    this.#held.reverse();
  }
}
