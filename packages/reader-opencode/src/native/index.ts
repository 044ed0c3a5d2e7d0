import { createHash } from 'node:crypto';
import { HistoryError, type Paged, type Reader, type SessionRef } from '@turntail/core';
import { checkLimit, createScan, sourceOf, toJson } from '@turntail/core/native';
import { openDatabases } from '@turntail/sqlite';
import { decode, rawParts } from '../decode.ts';
import { messagesOf, type StoredMessage } from '../rows.ts';

const DEFAULT_LIMIT = 32;

/** A finished response, and what pruning it would remove. */
export interface PruneCandidate {
  id: string;
  /**
   * SHA-256, in hex, of the message's `data` and then each part's, in order, with a NUL between them. Compute it
   * again in the transaction that prunes, and leave the message alone if it differs.
   */
  hash: string;
  /** How many such parts it has, and their size as JSON. */
  tools: { count: number; bytes: number };
  reasoning: { count: number; bytes: number };
}

/** A message that must be left alone. */
export interface PruneSkip {
  id: string;
  reason: 'unfinished' | 'too_large' | 'malformed';
}

/** One page of a plan. Both lists are newest first. */
export interface PrunePlan {
  messages: PruneCandidate[];
  skipped: PruneSkip[];
  hasMore: boolean;
  /** Pass it as `cursor` to plan the messages before these. */
  cursor: string | null;
}

/**
 * Plans the removal of tool calls and reasoning from a session's responses, those before a compaction included.
 * Nothing is written, and no content is returned. A page looks at `limit` messages, 32 by default.
 */
export async function planPrune(reader: Reader, ref: SessionRef, options: Paged = {}): Promise<PrunePlan> {
  const source = sourceOf(reader);
  if (source.provider !== 'opencode') {
    throw new HistoryError('invalid_argument', `planPrune needs an OpenCode reader, not one of ${source.name}.`);
  }
  const { cursor = null, signal } = options;
  if (cursor !== null && typeof cursor !== 'string') {
    throw new HistoryError('cursor_invalid', 'Pass the cursor of the last plan as it was given.');
  }
  const { bounds } = source;
  const limit = checkLimit(options.limit, DEFAULT_LIMIT, bounds.pageEntries);
  const {
    id,
    paths: [path = ''],
  } = await source.open(ref, { signal });
  if (path.endsWith('.json')) {
    throw new HistoryError(
      'unsupported_format',
      'This session is kept as loose JSON files, and planPrune needs the database. Start a current OpenCode once, which imports them.',
    );
  }
  const databases = openDatabases({ roots: [path], bounds });
  const scan = createScan(signal);
  const plan: PrunePlan = { messages: [], skipped: [], hasMore: false, cursor: null };

  try {
    let seen = 0;
    for await (const stored of messagesOf({ database: databases.at(path), id, bounds }, scan, cursor ?? undefined)) {
      if (seen === limit || (seen > 0 && scan.bytes >= bounds.scanBytes)) {
        return { ...plan, hasMore: true, cursor: stored.id };
      }
      seen++;
      const verdict = judge(stored);
      if (typeof verdict === 'string') plan.skipped.push({ id: stored.id, reason: verdict });
      else if (verdict) plan.messages.push(verdict);
    }
    return plan;
  } finally {
    databases.close();
  }
}

/** Undefined for a message that is no response, and so has nothing to prune. */
function judge(stored: StoredMessage): PruneCandidate | PruneSkip['reason'] | undefined {
  const rows = [stored.row, ...stored.parts];
  if (stored.isCut || rows.some(({ oversized }) => oversized)) return 'too_large';
  let isMalformed = false;
  const decoded = decode(stored, {
    note() {
      isMalformed = true;
    },
  });
  if (isMalformed) return 'malformed';
  if (decoded?.message.type !== 'assistant') return undefined;

  const { message, parts } = decoded;
  const isRunning = parts.some((part) => part.type === 'tool' && !['completed', 'error'].includes(part.state.status));
  if (isRunning || message.time?.completed === undefined) return 'unfinished';

  const raw = rawParts(stored, message) as { type?: unknown }[];
  const measure = (type: string) => {
    const sizes = raw.filter((part) => part.type === type).map((part) => Buffer.byteLength(toJson(part)));
    return { count: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
  };
  const hash = createHash('sha256')
    .update(rows.map(({ data }) => data).join('\0'))
    .digest('hex');
  return { id: stored.id, hash, tools: measure('tool'), reasoning: measure('reasoning') };
}
