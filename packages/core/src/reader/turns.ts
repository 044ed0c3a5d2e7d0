import { clipText, jsonBytes } from '../clip/text.ts';
import { defined } from '../encoding/json.ts';
import { isoTime } from '../encoding/time.ts';
import { type Activity, activityAfter } from '../model/activity.ts';
import type { Bounds } from '../model/bounds.ts';
import type { Diagnostic } from '../model/diagnostics.ts';
import { retryWhenBusy } from '../model/errors.ts';
import type { Paged } from '../model/options.ts';
import type { Turn } from '../model/page.ts';
import type { SessionRef } from '../model/session.ts';
import { addUsage } from '../model/usage.ts';
import type { Draft } from '../provider/draft.ts';
import { isEntry } from '../provider/transcript.ts';
import { roomForEntries } from '../walk/slice.ts';
import { checkLimit } from './arguments.ts';
import { type Reader, sourceOf } from './reader.ts';
import { TurnFiles } from './turn-files.ts';

const DEFAULT_LIMIT = 20;
const PURPOSE = 'turns';

/** One page of a session's turns. */
export interface TurnPage {
  /** Oldest first. */
  turns: Turn[];
  hasMore: boolean;
  cursor: string | null;
  /** What the read skipped, and why. Absent when nothing was. */
  diagnostics?: Diagnostic[];
}

/** The newest turns of a session, or those before `cursor`. `limit` defaults to 20. */
export function turns(reader: Reader, ref: SessionRef, options: Paged = {}): Promise<TurnPage> {
  return retryWhenBusy(async () => {
    const source = sourceOf(reader);
    const { bounds } = source;
    const { cursor = null, signal } = options;
    const limit = checkLimit(options.limit, DEFAULT_LIMIT, bounds.pageEntries);
    const session = await source.open(ref, { signal });
    const from = cursor === null ? undefined : await session.fromCursor(cursor, PURPOSE, { signal });
    const walk = session.walk({ from, signal });

    const found: Turn[] = [];
    const page = (hasMore: boolean, next: string | null): TurnPage => {
      const { diagnostics } = walk;
      return { turns: found.reverse(), hasMore, cursor: next, ...(diagnostics.length > 0 && { diagnostics }) };
    };
    let room = roomForEntries(bounds);
    let turn: ReturnType<typeof startTurn> | undefined;
    for await (const step of walk) {
      if (!isEntry(step)) continue;
      const isFull = found.length >= limit || room < bounds.entryBytes || walk.bytes >= bounds.scanBytes;
      if (!turn && found.length > 0 && isFull && step.role !== 'notice') {
        const rest = walk.bookmark();
        return page(true, rest ? session.toCursor(rest, PURPOSE) : null);
      }
      const isFollowed = from !== undefined || found.length > 0;
      // Notices only tell whether a turn is over, and that is known already of all but the newest.
      if (step.role === 'notice' && isFollowed) continue;
      turn ??= startTurn(bounds, isFollowed);
      turn.add(step);
      if (step.role !== 'user') continue;
      found.push(...turn.finish());
      room -= jsonBytes(found.at(-1)) + 1;
      turn = undefined;
    }
    // Replies can precede the first prompt, as when a session starts from a summary.
    found.push(...(turn?.finish() ?? []));
    return page(false, null);
  });
}

/** Gathers one turn from its entries, newest first. */
function startTurn(bounds: Bounds, isFollowed: boolean) {
  const textBytes = Math.min(bounds.textBytes, Math.floor(bounds.entryBytes / 8));
  const counts = new Map<string, number>();
  const replies: string[] = [];
  let room = bounds.entryBytes / 2;
  const files = new TurnFiles(bounds.entryBytes / 8);
  let opener: Draft | undefined;
  let lastTime: string | undefined;
  let usage: Turn['usage'];
  let activity: Activity | undefined = isFollowed ? 'idle' : undefined;
  const omitted = new Set<NonNullable<Turn['omitted']>[number]>();

  function clip(entry: Draft, mark: 'prompt' | 'text'): string {
    const text = clipText(entry.text, textBytes);
    if (text.length < entry.text.length || entry.omitted?.includes('text')) omitted.add(mark);
    return text;
  }

  return {
    add(entry: Draft): void {
      activity ??= activityAfter(entry);
      if (entry.role !== 'notice') {
        opener = entry;
        lastTime ??= entry.timestamp;
      }
      if (entry.role !== 'assistant') return;
      usage = addUsage(usage, entry.usage);
      for (const { name } of entry.tools) counts.set(name, (counts.get(name) ?? 0) + 1);
      for (const call of entry.tools.toReversed()) files.add(call);
      if (!entry.text.trim() || room < 0) return;
      const reply = clip(entry, 'text');
      room -= jsonBytes(reply) + 1;
      if (room >= 0) replies.push(reply);
      else omitted.add('replies');
    },
    /** The turn, unless it has nothing but notices. */
    finish(): Turn[] {
      if (!opener) return [];
      const tools = [...counts].slice(0, bounds.toolsPerEntry).map(([name, count]) => [clipText(name, 128), count]);
      const prompt = opener.role === 'user' ? clip(opener, 'prompt') : '';
      if (files.isCut) omitted.add('files');
      return [
        defined<Turn>({
          id: opener.id,
          prompt,
          replies: replies.reverse(),
          toolCounts: Object.fromEntries(tools.reverse()),
          complete: activity === 'idle',
          usage,
          startedAt: isoTime(opener.timestamp),
          endedAt: activity === 'idle' ? isoTime(lastTime) : undefined,
          files: files.list(),
          omitted: omitted.size > 0 ? [...omitted].sort() : undefined,
        }),
      ];
    },
  };
}
