// What was billed. A thread's own files hold all of it, undone turns too. The part of a base that a fork shares is not read.
import { inspectingOnce, Journal, type RecordFilter, storedBatches } from '@turntail/core/jsonl';
import { type Account, type BilledRequest, type Scan, withoutLongPrefix } from '@turntail/core/provider';
import { CompressedJournal } from '@turntail/core/zstd';
import { compileAhead, loose, number, parseNoting, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { describe, readLatestDirectory, readOpening } from './description.ts';
import { findRow, historyOf } from './history.ts';
import type { Catalog, RolloutFile, ThreadFiles } from './locate.ts';
import { totalOf, usageOf } from './records.ts';
import { type FileAccess, openRollout, type Rollout } from './rollout.ts';
import { Meta, Tokens } from './schemas.ts';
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

/** Part of `token_usage_record`. A search is fastest for a text that starts with a rare byte, and `_` is a common one. */
const RECORD_MARKER = 'ge_reco';
/** The markers of a file once it has shown that each response has a record of its own. */
const ONLY_RECORDS = [RECORD_MARKER];

/** Implements `Listing.account` for a thread with these files, newest first. */
export async function openAccount(
  files: ThreadFiles,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
  watch: (path: string) => void,
): Promise<Account | undefined> {
  compileAhead(Meta, Line);
  for (const { path } of files) watch(path);
  const own = { ...access, files: inspectingOnce(access.files, files[0].path), once: true };
  const history = await currentHistory(files, catalog, own, scan);
  const [{ rollout }] = history.segments;
  if (!rollout.meta) return undefined;
  const opening = rollout.meta.cwd ? { marksTurns: false } : await readOpening(history, scan);
  return {
    description: describe(history, { opening, updatedAt: rollout.journal.stats.mtimeMs }),
    async findDirectory(searching) {
      const cwd = await readLatestDirectory(history, searching);
      return cwd && withoutLongPrefix(cwd);
    },
    spend: (reading) => requestsOf(files, catalog, own, reading, rollout),
  };
}

/** The requests in a thread's files. `opened` saves reading one of the headers again. */
export async function* requestsOf(
  files: readonly RolloutFile[],
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
  opened?: Rollout,
): AsyncGenerator<BilledRequest[]> {
  for (const file of files) {
    const rollout = file.path === opened?.path ? opened : await openRollout(file, { ...access, once: true }, scan);
    const { meta, path } = rollout;
    if (rollout.isBare) yield [{ key: rollout.thread }];
    if (!meta || rollout.isBare) continue;

    const reading = new RolloutReading(rollout, meta);
    const Kind = path.endsWith('.zst') ? CompressedJournal : Journal;
    for await (const values of storedBatches(
      ({ decode }) => new Kind(path, { decode, ...access, once: true }),
      reading,
      scan,
    )) {
      const lines = linesOf(values, scan);
      if (reading.needsInheritedTotal(lines)) reading.inherit(await inheritedTotal(rollout, catalog, access, scan));
      yield reading.requestsIn(lines);
    }
  }
}

function linesOf(values: readonly object[], scan: Scan): Line[] {
  const lines: Line[] = [];
  for (const value of values) {
    const line = value instanceof SkimmedRecord ? value : parseNoting(Line, value, scan);
    if (line) lines.push(line);
  }
  return lines;
}

/** One pass over a rollout: which of its lines are wanted, and what those before have said. */
class RolloutReading implements RecordFilter {
  markers = ['_usage', '_contex'];
  /** Whether the file continues another, and has not yet shown what running count it starts from. */
  #lacksTotal: boolean;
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
    this.#lacksTotal = Boolean(meta.history_base);
    this.#copiedFrom = meta.history_base ? undefined : meta.forked_from_id;
    this.#firstOwnOrdinal = meta.subagent_history_start_ordinal ?? 0;
    this.#origin = thread;
    if (this.#copiedFrom) this.markers.push('_meta"');
  }

  /** A line that can be skimmed shows that the file has records, so the other kinds of line after it are passed over. */
  readonly skim = (line: string): SkimmedRecord | null | undefined => {
    const record = skimRecord(line);
    if (record) this.markers = ONLY_RECORDS;
    return record ?? (this.markers === ONLY_RECORDS && !line.includes(RECORD_MARKER) ? null : undefined);
  };

  /** Whether the next lines start with a running count that must be compared with the earlier file's. */
  needsInheritedTotal(lines: readonly Line[]): boolean {
    const hasCounts = ({ payload }: Line) => payload.info ?? payload.usage;
    return this.#lacksTotal && lines.find(hasCounts)?.payload.info !== undefined;
  }

  inherit(total: string | undefined): void {
    this.#total = total;
    this.#lacksTotal = false;
  }

  /** Takes the next lines, and gives their requests. */
  requestsIn(lines: readonly Line[]): BilledRequest[] {
    const requests: BilledRequest[] = [];
    for (const line of lines) {
      const request = this.#add(line);
      if (request) requests.push(request);
    }
    return requests;
  }

  #add(line: Line): BilledRequest | undefined {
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
    this.#lacksTotal = false;
    if (!this.#hasRecords && id && model && ordinal !== undefined) {
      this.#hasRecords = true;
      this.markers = ONLY_RECORDS;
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
