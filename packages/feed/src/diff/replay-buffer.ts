import type { FeedLimits } from '../limits.ts';
import type { Update } from '../protocol/update.ts';
import { encodeRevision, type Revision, type ViewLog } from './view-log.ts';

/** A `change` update without its revision, which differs from subscriber to subscriber. */
export type ChangeBody = Omit<Extract<Update, { type: 'change' }>, 'type' | 'revision'>;

/** An update and its size as JSON. */
export interface SizedUpdate {
  update: Update;
  bytes: number;
}

interface BufferedChange {
  log: ViewLog;
  /** The log's `count` after this change. */
  count: number;
  body: ChangeBody;
  removedAt: number[];
  bytes: number;
}

/** The size of a value as JSON, in bytes. */
export const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** A channel's latest changes. Every change is delivered from here, to connected and to returning subscribers alike. */
export class ReplayBuffer {
  readonly #limits: FeedLimits;
  #changes: BufferedChange[] = [];
  #bytes = 0;

  constructor(limits: FeedLimits) {
    this.#limits = limits;
  }

  /** Adds a log's next change. */
  add(log: ViewLog, body: ChangeBody, removedAt: number[]): void {
    const bytes = bytesOf(body);
    this.#changes.push({ log, count: ++log.count, body, removedAt, bytes });
    this.#bytes += bytes;
  }

  /** Drops the changes of logs that have ended, and the oldest changes until the buffer is within its limits. */
  trim(): void {
    const { replayBatches, replayBytes } = this.#limits;
    let count = this.#changes.length;
    this.#changes = this.#changes.filter(({ log, bytes }) => {
      if (!log.endReason && count <= replayBatches && this.#bytes <= replayBytes) return true;
      count--;
      this.#bytes -= bytes;
      return false;
    });
  }

  /** The changes since a revision, and the revision that they lead to. Undefined if any of them has been dropped. */
  since(held: Revision): { updates: SizedUpdate[]; revision: Revision } | undefined {
    const { log } = held;
    const updates: SizedUpdate[] = [];
    let { count, from } = held;
    for (const change of this.#changes) {
      if (change.log !== log || change.count !== count + 1) continue;
      from -= change.removedAt.filter((index) => index < from).length;
      const revision = encodeRevision({ log, count: ++count, from });
      updates.push({ update: { type: 'change', revision, ...change.body }, bytes: change.bytes });
    }
    const isCurrent = count === log.count && from >= log.delivered.start && from <= log.delivered.end;
    return isCurrent ? { updates, revision: { log, count, from } } : undefined;
  }
}
