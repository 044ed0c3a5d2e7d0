// Finds the part of a copy that is still right, and reads the entries that follow it.
import { digest } from '../encoding/digest.ts';
import type { Diagnostic } from '../model/diagnostics.ts';
import type { Entry } from '../model/entry.ts';
import { HistoryError } from '../model/errors.ts';
import { isEntry, type Position } from '../provider/transcript.ts';
import type { OpenSession } from '../walk/source.ts';
import { type Checkpoint, EMPTY, type Landmark, minus, type Prefix, plus, startsWith } from './checkpoint.ts';

/** A prefix that the copy and the session share, and the entries that come next in the session. */
export interface CommonStart {
  prefix: Prefix;
  /** The id of the prefix's newest entry. */
  id: string | null;
  /** Oldest first, each with the position just after it, if there is one. */
  following: { entry: Entry; position?: Position }[];
  /** Whether the session goes on after these. */
  hasMore: boolean;
  diagnostics: Diagnostic[];
}

/** What `findCommonStart` takes. */
export interface StartRequest {
  session: OpenSession;
  checkpoint: Checkpoint;
  /** How many entries to read past the end of the copy. */
  limit: number;
  /** False where the store shows an edit that landmarks would miss. */
  trustsLandmarks: boolean;
  signal?: AbortSignal;
}

/** A prefix, and where its newest entry lies. Only the empty one has no entry. */
type Base = Prefix & Partial<Pick<Landmark, 'entry' | 'at' | 'proof'>>;

/** Tries the landmarks, which costs about what was appended. If none holds, it compares the whole session. */
export async function findCommonStart(request: StartRequest): Promise<CommonStart> {
  const { checkpoint, trustsLandmarks } = request;
  for (const landmark of trustsLandmarks ? checkpoint.landmarks : []) {
    const start = await readAfter(request, landmark);
    if (start) return start;
  }
  const start = await readAfter(request, checkpoint.landmarks.length > 0 ? await longestMatch(request) : EMPTY);
  if (start) return start;
  throw new HistoryError('busy', 'The session was rewound while it was being read. Try again.');
}

/** The longest prefix of the session that the checkpoint knows. It walks twice, so as to hold nothing. */
async function longestMatch({ session, checkpoint, signal }: StartRequest): Promise<Base> {
  let prefix = EMPTY;
  for await (const step of session.walk({ signal })) {
    const entry = isEntry(step) && session.present(step, 'full');
    if (entry) prefix = plus(prefix, entry);
  }
  const walk = session.walk({ signal });
  for await (const step of walk) {
    const entry = isEntry(step) && session.present(step, 'full');
    if (!entry) continue;
    if (startsWith(checkpoint, prefix)) return { ...prefix, entry: digest(entry.id), at: walk.at };
    prefix = minus(prefix, entry);
  }
  return EMPTY;
}

/** Reads what follows a base, or gives undefined if the base no longer holds. */
async function readAfter(request: StartRequest, base: Base, maySkip = true): Promise<CommonStart | undefined> {
  const { session, checkpoint, limit, signal } = request;
  const copied = Math.max(0, (checkpoint.prefixes[0]?.count ?? 0) - base.count);
  // What the copy has after the newest landmark is read again and compared. After any other base, most of it is wrong.
  const wanted = limit + (base === (checkpoint.landmarks[0] ?? EMPTY) ? copied : Math.min(copied, limit));
  const toward = base.entry === undefined ? 0 : base.at;
  const walk = session.walk({ toward: maySkip ? toward : undefined, newer: { view: 'full', count: wanted }, signal });

  /** Newest first. */
  let following: CommonStart['following'] = [];
  let position: Position | undefined;
  let id: string | null = null;
  let hasMore = false;
  let skips = 0;
  for await (const step of walk) {
    if (!isEntry(step)) {
      if (base.at !== undefined && step.at < base.at) return undefined;
      position = step;
      if (walk.leaps === skips) continue;
      // Entries were skipped, so those that are held do not adjoin the ones to come.
      skips = walk.leaps;
      following = [];
      hasMore = true;
      continue;
    }
    if (digest(step.id) === base.entry) {
      id = step.id;
      break;
    }
    const entry = session.present(step, 'full');
    if (entry) following.push({ entry, position });
    position = undefined;
    if (following.length <= wanted) continue;
    following.shift();
    hasMore = true;
  }

  if (base.entry !== undefined && id === null) return undefined;
  if (base.proof !== undefined && (!position || base.proof !== (await session.prove?.(position, { signal }))))
    return undefined;
  // Rows may have been deleted since the entries on the way were counted.
  if (skips > 0 && following.length < wanted) return readAfter(request, base, false);
  const prefix = { count: base.count, sum: base.sum };
  return { prefix, id, following: following.reverse(), hasMore, diagnostics: walk.diagnostics };
}
