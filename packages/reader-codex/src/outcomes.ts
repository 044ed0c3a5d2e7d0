import type { Block, DraftCall, Scan } from '@turntail/core/provider';
import { type Ending, isFromScript } from './endings.ts';
import type { Row } from './history.ts';
import type { Output } from './outputs.ts';
import type { Group } from './responses.ts';
import { finishCall, startCall } from './tools.ts';

/** How many responses after its call an outcome may come. A command that ends later than that keeps its first outcome. */
const MAX_RESPONSES_BETWEEN = 16;
const MAX_HELD = 4096;
/** `exec` and `js_repl` start a script, and `wait` goes on with one that has paused. */
const SCRIPT_TOOLS = new Set(['exec', 'js_repl', 'wait']);

const isScript = ({ name, server }: DraftCall): boolean => SCRIPT_TOOLS.has(name) && server === undefined;

interface Held {
  record: Output | Ending;
  bytes: number;
  /** How many groups the walk has passed since it met the record. */
  age: number;
}

/** Joins calls to their outputs and endings, which a walk meets first. */
export class Outcomes {
  readonly #scan: Scan;
  readonly #maxBytes: number;
  /** Newest first. */
  #held: Held[] = [];

  constructor(scan: Scan, maxBytes: number) {
    this.#scan = scan;
    this.#maxBytes = maxBytes;
  }

  /** Whether every outcome met so far has found its call. */
  get isSettled(): boolean {
    return this.#held.length === 0;
  }

  /**
   * Cuts a group so that each MCP call which is stored only as an event is a response of its own. The parts are oldest
   * first. Any other group is returned whole.
   */
  separateEventCalls(group: Group): Group[] {
    if (!group.some(({ record }) => record.type === 'ending' && record.server !== undefined)) return [group];
    const records = [...group, ...this.#held].map(({ record }) => record);
    const knownIds = new Set(records.flatMap((record) => (record.type === 'output' ? record.id : [])));
    const groups: Group[] = [];
    let followsScript = false;
    let followsEventCall = false;

    for (const row of group) {
      const { record } = row;
      if (record.type === 'block' && 'call' in record.block) {
        knownIds.add(record.block.call.id);
        followsScript ||= isScript(record.block.call);
      }
      const current = groups.at(-1);
      if (
        record.type === 'ending' &&
        record.call &&
        !followsScript &&
        !isFromScript(record.id) &&
        !knownIds.has(record.id)
      ) {
        const block = { call: startCall(record.id, record.call.name, record.call.input) };
        groups.push([{ ...row, record: { ...record, type: 'block', block } }, row]);
        followsEventCall = true;
      } else if (!current || (followsEventCall && record.type === 'block')) {
        groups.push([row]);
        followsEventCall = false;
      } else current.push(row);
    }
    return groups;
  }

  /** The blocks of a group, with its calls finished and each script followed by what it ran. Groups come newest first. */
  blocksOf(group: readonly Row[]): Block[] {
    const blocks: Block[] = [];
    const callIds = group.flatMap(({ record }) =>
      record.type === 'block' && 'call' in record.block ? record.block.call.id : [],
    );
    for (const { record, bytes } of group.toReversed()) {
      if (record.type === 'output' || record.type === 'ending') this.#held.push({ record, bytes, age: 0 });
      if (record.type !== 'block') continue;
      if (!('call' in record.block)) blocks.push(record.block);
      else for (const call of this.#finish(record.block.call, callIds)) blocks.push({ call });
    }
    this.#forgetOldest();
    return blocks.reverse();
  }

  /** A call and its inner calls, newest first. `callIds` are those of its response, which a script did not make. */
  #finish(call: DraftCall, callIds: readonly string[]): DraftCall[] {
    const calls: DraftCall[] = [];
    let output: Output | undefined;
    let ending: Ending | undefined;
    this.#held = this.#held.filter(({ record }) => {
      if (record.id === call.id && record.type === 'output') output = record;
      else if (record.id === call.id && record.type === 'ending') ending = record;
      else if (record.type === 'ending' && record.call && isScript(call) && !callIds.includes(record.id)) {
        const inner = startCall(record.id, record.call.name, record.call.input);
        calls.push({ ...finishCall(inner, undefined, record), parent: call.id });
      } else return true;
      return false;
    });
    return [...calls, finishCall(call, output, ending)];
  }

  #forgetOldest(): void {
    let count = 0;
    let bytes = 0;
    this.#held = this.#held.reverse().filter((held) => {
      held.age++;
      count++;
      bytes += held.bytes;
      if (held.age <= MAX_RESPONSES_BETWEEN && count <= MAX_HELD && bytes <= this.#maxBytes) return true;
      this.#scan.note('orphan_result');
      return false;
    });
    this.#held.reverse();
  }
}
