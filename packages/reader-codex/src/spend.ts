// What was billed. A thread's own files hold all of it, undone turns too. The part of a base that a fork shares is not read.
import { Journal, type RecordFilter, storedRecords } from '@turntail/core/jsonl';
import type { Account, BilledRequest, Scan } from '@turntail/core/provider';
import { CompressedJournal } from '@turntail/core/zstd';
import { loose, number, parseNoting, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { describe, readLatestDirectory, readOpening } from './description.ts';
import { findRow, historyOf } from './history.ts';
import type { Catalog, RolloutFile, ThreadFiles } from './locate.ts';
import { totalOf, usageOf } from './records.ts';
import { type FileAccess, openRollout, type Rollout } from './rollout.ts';
import { type Meta, Tokens } from './schemas.ts';
import { SkimmedRecord, skimRecord } from './skim-record.ts';
import { currentHistory } from './thread.ts';

/** The fields of a header, a turn's context, a response's record and a running count. */
const Line = z.object({
  type: text,
  timestamp: text,
  ordinal: number,
  payload: z.object({
    type: text,
    id: text,
    forked_from_id: text,
    turn_id: text,
    response_id: text,
    model: text,
    usage: loose(Tokens),
    info: loose(z.object({ total_token_usage: Tokens, last_token_usage: Tokens })),
  }),
});
type Line = z.infer<typeof Line>;

/** Implements `Listing.account` for a thread with these files, newest first. */
export async function openAccount(
  files: ThreadFiles,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
  watch: (path: string) => void,
): Promise<Account | undefined> {
  for (const { path } of files) watch(path);
  const history = await currentHistory(files, catalog, { ...access, once: true }, scan);
  const [{ rollout }] = history.segments;
  if (!rollout.meta) return undefined;
  const opening = rollout.meta.cwd ? { marksTurns: false } : await readOpening(history, scan);
  const latestCwd = await readLatestDirectory(history, scan);
  return {
    description: describe(history, { opening, latestCwd, updatedAt: rollout.journal.stats.mtimeMs }),
    spend: (reading) => requestsOf(files, catalog, access, reading, rollout),
  };
}

/** The requests in a thread's files. `opened` saves reading one of the headers again. */
export async function* requestsOf(
  files: readonly RolloutFile[],
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
  opened?: Rollout,
): AsyncGenerator<BilledRequest> {
  for (const file of files) {
    const rollout = file.path === opened?.path ? opened : await openRollout(file, { ...access, once: true }, scan);
    const { meta, path } = rollout;
    if (rollout.isBare) yield { key: rollout.thread };
    if (!meta || rollout.isBare) continue;

    const reading = new RolloutReading(rollout, meta);
    const Kind = path.endsWith('.zst') ? CompressedJournal : Journal;
    for await (const value of storedRecords((raw) => new Kind(path, { ...access, ...raw }), reading, scan)) {
      const line: Line | undefined = value instanceof SkimmedRecord ? value : parseNoting(Line, value, scan);
      if (line?.payload.info && reading.needsInheritedTotal)
        reading.inherit(await inheritedTotal(rollout, catalog, access, scan));
      const request = line && reading.add(line);
      if (request) yield request;
    }
  }
}

/** One pass over a rollout: which of its lines are wanted, and what those before have said. */
class RolloutReading implements RecordFilter {
  markers = ['_usage', '_contex'];
  readonly skim = skimRecord;
  /** Whether the file continues another, and has not yet shown what running count it starts from. */
  needsInheritedTotal: boolean;
  /** A legacy fork or subagent starts with its source's lines, under new times and with nothing to mark where they end. */
  readonly #copiedFrom?: string;
  readonly #firstOwnOrdinal: number;
  /** The thread that all the copies go back to. */
  #origin: string;
  #context: Pick<Line['payload'], 'turn_id' | 'model'> = {};
  #total?: string;
  /** Whether a response has had a record of its own since the running count last changed. */
  #isRecorded = false;
  /** Whether every response from here on has one. No release that writes none can add to a paginated rollout that has one. */
  #hasRecords = false;

  constructor({ thread }: Rollout, meta: Meta) {
    this.needsInheritedTotal = Boolean(meta.history_base);
    this.#copiedFrom = meta.history_base ? undefined : meta.forked_from_id;
    this.#firstOwnOrdinal = meta.subagent_history_start_ordinal ?? 0;
    this.#origin = thread;
    if (this.#copiedFrom) this.markers.push('_meta"');
  }

  inherit(total: string | undefined): void {
    this.#total = total;
    this.needsInheritedTotal = false;
  }

  /** Takes the next line, and gives its request if it has one. */
  add(line: Line): BilledRequest | undefined {
    const { type, ordinal = Infinity, payload } = line;
    if (type === 'session_meta' && this.#copiedFrom)
      this.#origin = payload.forked_from_id ?? payload.id ?? this.#origin;
    if (type === 'turn_context' && !this.#hasRecords) this.#context = payload;
    const request = type === 'token_usage_record' ? this.#fromRecord(line) : this.#fromCount(line);
    return ordinal >= this.#firstOwnOrdinal ? request : undefined;
  }

  #fromRecord({ timestamp: at, ordinal, payload }: Line): BilledRequest | undefined {
    const { response_id: id, model, usage } = payload;
    if (!usage) return undefined;
    this.#isRecorded = true;
    this.needsInheritedTotal = false;
    if (!this.#hasRecords && id && model && ordinal !== undefined) {
      this.#hasRecords = true;
      this.markers = ['_usage_'];
    }
    const key = id ?? `${this.#context.turn_id ?? this.#origin} ${ordinal ?? at}`;
    return { key, at, model: model ?? this.#context.model, usage: usageOf(usage), copiedFrom: this.#copiedFrom };
  }

  /** Older releases write only a running count, and repeat it unchanged. Current ones write it after the record. */
  #fromCount({ timestamp: at, payload: { type, info } }: Line): BilledRequest | undefined {
    if (type !== 'token_count' || !info || this.#hasRecords) return undefined;
    const total = totalOf(info.total_token_usage);
    if (total === this.#total) return undefined;
    const last = info.last_token_usage;
    const isRequest = !this.#isRecorded && (last.input_tokens || last.output_tokens);
    this.#total = total;
    this.#isRecorded = false;
    if (!isRequest) return undefined;
    const { turn_id: turn = this.#origin, model } = this.#context;
    return { key: `${turn} ${total}`, at, model, usage: usageOf(last), copiedFrom: this.#copiedFrom };
  }
}

/** The running count that a file starts from, if it continues another. */
async function inheritedTotal(
  rollout: Rollout,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
): Promise<string | undefined> {
  if (!rollout.meta?.history_base) return undefined;
  const history = await historyOf(rollout, catalog, access, scan);
  return (await findRow(history, scan, { end: history.segments[0].start }, 'usage', '"token_count"'))?.record.total;
}
