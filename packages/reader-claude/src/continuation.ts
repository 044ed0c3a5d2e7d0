// Moving a session to the background appends a marker to its file and goes on in a sibling, which repeats the whole
// chain. The sibling does not name its predecessor, so that is found by the marker in the others' last bytes.
import { basename, dirname, join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Continuation, type FileSummary, isPlainName, readRange, statOf } from '@turntail/core/jsonl';
import type { Facts } from './facts.ts';
import { isSubagent } from './locate.ts';
import { actOf } from './prompts.ts';
import type { ClaudeRecord } from './records.ts';

const MOST_SEGMENTS = 64;
const FOOTER_BYTES = 16 * 1024;
const FOOTER_SEARCH_BYTES = 4 * 1024 * 1024;

type Segment = FileSummary<ClaudeRecord, Facts>;
type Tools = Parameters<Continuation<ClaudeRecord, Facts>['segments']>[1];

/** Joins the files of a continued session. */
export const continuation: Continuation<ClaudeRecord, Facts> = {
  isMarked: (facts) => facts.continuedIn !== undefined,

  async segments(start, tools) {
    const segments = [start];
    const alone = { segments: [start] };
    const isKnown = (path: string) => segments.some(({ journal }) => journal.path === path);
    const checkLength = () => {
      if (segments.length <= MOST_SEGMENTS) return;
      throw new HistoryError(
        'limit_reached',
        `This session was continued in more than ${MOST_SEGMENTS} files. Fork it in Claude Code to read it.`,
      );
    };

    const findPredecessor = footerSearch(start, tools);
    for (let earlier = await findPredecessor(start); earlier; earlier = await findPredecessor(earlier)) {
      // Files that continue each other in a circle have no newest one, so each stands alone.
      if (isKnown(earlier.journal.path)) return alone;
      segments.unshift(earlier);
      checkLength();
    }
    // Until the next prompt a successor is missing or holds only titles, and the old file is still the conversation.
    if (!start.facts.first && segments.length > 1)
      return { segments: segments.slice(0, -1), awaited: start.journal.path };

    for (let path = await successorOf(start, tools); path; ) {
      if (isKnown(path)) return alone;
      const later = await tools.open(path);
      if (!later?.facts.first) return { segments, awaited: path };
      segments.push(later);
      checkLength();
      path = await successorOf(later, tools);
    }
    return { segments };
  },
};

/** The path that a file was continued in, unless the old session has been resumed since. */
async function successorOf({ facts, journal }: Segment, { scan }: Tools): Promise<string | undefined> {
  const marker = facts.continuedIn;
  if (!marker || !isPlainName(marker.id)) return undefined;
  for await (const { record } of journal.forward(scan, { start: marker.end })) {
    const isFinishedReply = record.body?.type === 'assistant' && record.body.message.stop_reason;
    if (isFinishedReply || actOf(record)?.kind === 'prompt') return undefined;
  }
  return join(dirname(journal.path), `${marker.id}.jsonl`);
}

/** Finds predecessors among a file's siblings. Each footer is read once, within one budget for the whole chain. */
function footerSearch(start: Segment, tools: Tools): (segment: Segment) => Promise<Segment | undefined> {
  const { files, scan } = tools;
  const marked = new Map<string, Buffer>();
  let unread: string[] | undefined;
  let budget = FOOTER_SEARCH_BYTES;

  /** The likeliest last: a predecessor stopped growing about when its successor was made. */
  function siblings(): string[] {
    const folder = dirname(start.journal.path);
    const madeAt = start.journal.stats.birthtimeMs || start.journal.stats.mtimeMs;
    return files
      .list(folder, scan)
      .filter(({ name }) => name.endsWith('.jsonl') && !isSubagent(name))
      .map(({ name }) => join(folder, name))
      .map((path) => ({ path, distance: Math.abs((statOf(path)?.mtimeMs ?? 0) - madeAt) }))
      .sort((a, b) => b.distance - a.distance)
      .map(({ path }) => path);
  }

  function* footers(): Generator<[path: string, footer: Buffer]> {
    yield* [...marked];
    unread ??= siblings();
    while (budget >= FOOTER_BYTES) {
      const path = unread.pop();
      if (!path) return;
      const footer = footerOf(path);
      budget -= footer.length;
      if (footer.includes('"continued-in"')) marked.set(path, footer);
      yield [path, footer];
    }
  }

  function footerOf(path: string): Buffer {
    try {
      const stats = files.inspect(path);
      return readRange(path, stats, Math.max(0, stats.size - FOOTER_BYTES), stats.size);
    } catch (error) {
      if (error instanceof HistoryError) return Buffer.alloc(0);
      throw error;
    }
  }

  return async ({ facts, journal }) => {
    // Only a background session can be a successor, which spares all others the search.
    if (isSubagent(journal.path) || (facts.first && facts.first.sessionKind !== 'bg')) return undefined;
    for (const [path, footer] of footers()) {
      await scan.pause();
      if (path === journal.path || !marked.has(path) || !footer.includes(basename(journal.path, '.jsonl'))) continue;
      const candidate = await tools.open(path);
      if (candidate && (await successorOf(candidate, tools)) === journal.path) return candidate;
    }
    return undefined;
  };
}
