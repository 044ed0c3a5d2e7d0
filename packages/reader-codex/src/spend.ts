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
import { Tokens } from './schemas.ts';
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

const MARKERS = ['_usage', '_contex'];
const OWN: RecordFilter = { markers: MARKERS };
const WITH_COPIES: RecordFilter = { markers: [...MARKERS, '_meta"'] };

/** Implements `Listing.account` for a thread with these files, newest first. */
export async function openAccount(
  files: ThreadFiles,
  catalog: Catalog,
  access: FileAccess,
  scan: Scan,
  watch: (path: string) => void,
): Promise<Account | undefined> {
  for (const { path } of files) watch(path);
  const history = await currentHistory(files, catalog, access, scan);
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
    const rollout = file.path === opened?.path ? opened : await openRollout(file, access, scan);
    const { meta, path, thread } = rollout;
    if (rollout.isBare) yield { key: thread, isTotal: true };
    if (!meta || rollout.isBare) continue;

    // A legacy fork or subagent starts with its source's lines, under new times and with nothing to mark where they end.
    const copiedFrom = meta.history_base ? undefined : meta.forked_from_id;
    const Kind = path.endsWith('.zst') ? CompressedJournal : Journal;
    const lines = storedRecords((raw) => new Kind(path, { ...access, ...raw }), copiedFrom ? WITH_COPIES : OWN, scan);
    /** The thread that all the copies go back to. */
    let origin = thread;
    let context: { turn_id?: string; model?: string } = {};
    let lastTotal: string | undefined;
    /** Whether a response's own record has been written since the running count last changed. */
    let isRecorded = false;

    for await (const value of lines) {
      const line = parseNoting(Line, value, scan);
      if (!line) continue;
      const { type, timestamp: at, ordinal = Infinity, payload } = line;
      const isOwn = ordinal >= (meta.subagent_history_start_ordinal ?? 0);

      if (type === 'session_meta' && copiedFrom) origin = payload.forked_from_id ?? payload.id ?? origin;
      else if (type === 'turn_context') context = payload;
      else if (type === 'token_usage_record' && payload.usage) {
        isRecorded = true;
        const key = payload.response_id ?? `${context.turn_id ?? origin} ${line.ordinal ?? at}`;
        if (isOwn) yield { key, at, model: payload.model ?? context.model, usage: usageOf(payload.usage), copiedFrom };
      } else if (payload.type === 'token_count' && payload.info) {
        // Older releases write only this count, and repeat it unchanged. Current ones write it after the record.
        const { total_token_usage: running, last_token_usage: last } = payload.info;
        const total = totalOf(running);
        if (!isRecorded && lastTotal === undefined) lastTotal = await inheritedTotal(rollout, catalog, access, scan);
        if (total === lastTotal) continue;
        const isRequest = isOwn && !isRecorded && Boolean(last.input_tokens || last.output_tokens);
        lastTotal = total;
        isRecorded = false;
        const key = `${context.turn_id ?? origin} ${total}`;
        if (isRequest) yield { key, at, model: context.model, usage: usageOf(last), copiedFrom };
      }
    }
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
