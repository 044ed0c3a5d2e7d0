import { digest } from '../encoding/digest.ts';
import type { Diagnostic } from '../model/diagnostics.ts';
import type { Entry } from '../model/entry.ts';
import { retryWhenBusy } from '../model/errors.ts';
import type { Abortable } from '../model/options.ts';
import type { SessionRef } from '../model/session.ts';
import { checkLimit, checkRef } from '../reader/arguments.ts';
import { type Reader, sourceOf } from '../reader/reader.ts';
import { entriesWithin, roomForEntries } from '../walk/slice.ts';
import type { OpenSession, Revision, Source } from '../walk/source.ts';
import {
  type Checkpoint,
  damaged,
  decodeCheckpoint,
  encodeCheckpoint,
  type Landmark,
  type Prefix,
  plus,
  startsWith,
} from './checkpoint.ts';
import { type CommonStart, findCommonStart } from './common-start.ts';

/** A result or an undo changes the last few entries. These many are known one by one, so that no others are sent again. */
const RECENT_PREFIXES = 8;

/** What `changesSince` takes. */
export interface ChangesOptions extends Abortable {
  /** From the last step. Without one, the copy starts empty. */
  checkpoint?: string | null;
  /** The most entries in a step. By default, and at most, `pageEntries`. */
  limit?: number;
}

/** One step in keeping a copy of a session. Apply all of it, or none. */
export interface Changes {
  /** Drop the entries that you hold after the one with this id, or all of them if it is null. */
  keepThrough: string | null;
  /** Then add these, which are oldest first. */
  entries: Entry[];
  /** Store it with the copy. It holds no text or path, never expires, and works in every later release. */
  checkpoint: string;
  /** Whether to ask again at once. When it is false, the copy equals a fresh read of the full view. */
  hasMore: boolean;
  /** What had to be skipped among or near these entries, if anything. */
  diagnostics?: Diagnostic[];
}

/** What has changed in a session since a checkpoint, oldest first, in steps no larger than a page. */
export function changesSince(reader: Reader, ref: SessionRef, options: ChangesOptions = {}): Promise<Changes> {
  return retryWhenBusy(async () => {
    const source = sourceOf(reader);
    const { signal } = options;
    const limit = checkLimit(options.limit, Infinity, source.bounds.pageEntries);
    const session = await source.open(ref, { signal });
    const checkpoint = checkpointOf(source, session, ref, options.checkpoint);
    // A running agent can select another branch without writing.
    const revision = (session.state ?? 'recorded') === 'recorded' ? await session.revision?.({ signal }) : undefined;
    if (options.checkpoint && checkpoint.isWhole && revision && revision.token === checkpoint.revision?.token) {
      return { keepThrough: checkpoint.last, entries: [], checkpoint: options.checkpoint, hasMore: false };
    }

    const trustsLandmarks = !isRewrittenInPlace(checkpoint.revision, revision);
    const start = await findCommonStart({ session, checkpoint, limit, trustsLandmarks, signal });
    const { kept, end, prefixes } = compare(start, checkpoint, limit, roomForEntries(source.bounds));
    const idAfter = (count: number) => start.following[count - 1]?.entry.id ?? start.id;
    const hasMore = start.hasMore || end < start.following.length;

    const older = checkpoint.landmarks.filter(({ count }) => trustsLandmarks && count <= start.prefix.count);
    const shorter = checkpoint.prefixes.filter(({ count }) => count < start.prefix.count);
    const newest = await newLandmark(session, start.following.slice(0, end), prefixes, signal);
    const next: Checkpoint = {
      session: checkpoint.session,
      last: idAfter(end),
      isWhole: !hasMore,
      revision,
      prefixes: [...prefixes.toReversed(), ...shorter].slice(0, RECENT_PREFIXES),
      landmarks: thinOut(newest ? [newest, ...older] : older),
    };
    const entries = start.following.slice(kept, end).map(({ entry }) => entry);
    const step = { keepThrough: idAfter(kept), entries, checkpoint: encodeCheckpoint(source.provider, next), hasMore };
    return start.diagnostics.length > 0 ? { ...step, diagnostics: start.diagnostics } : step;
  });
}

function checkpointOf({ provider }: Source, { id }: OpenSession, ref: SessionRef, given: unknown): Checkpoint {
  const empty = { session: digest(id), last: null, isWhole: false, prefixes: [], landmarks: [] };
  const checkpoint = given === undefined || given === null ? empty : decodeCheckpoint(provider, given);
  if (checkpoint.session === empty.session) return checkpoint;
  // A directory or a path can come to hold another session.
  if ('id' in checkRef(ref)) throw damaged();
  return empty;
}

/** A file that was written and has not grown may have been edited anywhere, with every record still in its place. */
const isRewrittenInPlace = (before: Revision | undefined, now: Revision | undefined): boolean =>
  before?.file?.size === now?.file?.size && before?.file?.written !== now?.file?.written;

/**
 * Of the entries that follow the common start, the copy already has the first `kept`, and is given those up to `end`.
 * `prefixes[n]` is the copy through the first `n` of them.
 */
function compare({ prefix, following }: CommonStart, checkpoint: Checkpoint, limit: number, bytes: number) {
  const prefixes = [prefix];
  for (const { entry } of following) prefixes.push(plus(prefixes.at(-1) ?? prefix, entry));
  const kept = Math.max(
    0,
    prefixes.findLastIndex((each) => startsWith(checkpoint, each)),
  );
  const fits = entriesWithin(bytes);
  const misfit = following.slice(kept, kept + limit).findIndex(({ entry }) => !fits(entry));
  const end = Math.min(following.length, kept + (misfit < 0 ? limit : misfit));
  return { kept, end, prefixes: prefixes.slice(0, end + 1) };
}

/** A landmark at the last position among some entries that the copy now has. */
async function newLandmark(
  session: OpenSession,
  copied: CommonStart['following'],
  prefixes: Prefix[],
  signal?: AbortSignal,
): Promise<Landmark | undefined> {
  const index = copied.findLastIndex(({ position }) => position);
  const [{ entry, position } = {}, prefix] = [copied[index], prefixes[index + 1]];
  const proof = position && (await session.prove?.(position, { signal }));
  if (!entry || !position || !prefix || !proof) return undefined;
  // A database may have been edited between the read and the proof, which would then vouch for what the copy lacks.
  const change = await session.refresh({ floor: Infinity, signal });
  if (change && change.type !== 'appended') return undefined;
  return { ...prefix, entry: digest(entry.id), at: position.at, proof };
}

/** Keeps landmarks ever further apart towards the start, so that a checkpoint grows only with the logarithm of the session. */
function thinOut(landmarks: Landmark[]): Landmark[] {
  const top = landmarks[0]?.count ?? 0;
  const kept: Landmark[] = [];
  for (const [index, landmark] of landmarks.entries()) {
    const [newer, older] = [kept.at(-1), landmarks[index + 1]];
    if (!newer || (older?.count ?? 0) < newer.count - 3 * (top - newer.count)) kept.push(landmark);
  }
  return kept;
}
