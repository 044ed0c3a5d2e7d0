import { isDeepStrictEqual } from 'node:util';
import { HistoryError, sessionDeleted } from '../../model/errors.ts';
import { assemble } from '../../provider/assemble.ts';
import type { Settings } from '../../provider/contract.ts';
import type { Description } from '../../provider/draft.ts';
import type { Scan } from '../../provider/scan.ts';
import { allSuspect, type Change, type Leaf, type Position, type Transcript } from '../../provider/transcript.ts';
import { describeFile, summarize } from './describe-file.ts';
import type { Format } from './provider.ts';
import { RelatedFiles } from './related.ts';
import type { Resolved } from './session-file.ts';
import { skipByLinks } from './skip.ts';
import { requestsOf } from './spend.ts';

/** How a journal changed, or that its file is no longer there. */
type Refreshed = Change | 'gone' | undefined;

/**
 * A session whose conversation is all in one journal. Which one can change, because the session may move or be
 * continued. `find` then looks for it afresh.
 */
export async function openTranscript<R, F>(
  format: Format<R, F>,
  settings: Settings,
  opened: Resolved<R, F>,
  find: (scan: Scan) => Promise<Resolved<R, F> | undefined>,
  opening: Scan,
): Promise<Transcript> {
  let session = opened;
  let selected: Leaf;
  /** The description that the caller last asked for. */
  let described: Description | undefined;
  const related = format.related && new RelatedFiles<R, F>();

  const parts = (scan: Scan, from?: Position, leaf?: Leaf) =>
    session.candidate.parts?.(session.current.journal, scan, from) ??
    format.parts(session.current.journal, scan, from, leaf, settings, related?.forParts(session, scan));

  /** Throws if the facts show that the file is of another format. */
  async function checkFacts(scan: Scan): Promise<void> {
    if (!format.storage?.isCostlyToSummarize) await summarize(format, session, scan);
  }

  function refreshJournal(scan: Scan): Refreshed | Promise<Refreshed> {
    try {
      const change = session.current.journal.refresh(scan);
      return change instanceof Promise ? change.catch(goneOrThrow) : change;
    } catch (error) {
      return goneOrThrow(error);
    }
  }

  /** Finds the session again, and says whether another file holds it now. */
  async function relocate(scan: Scan, isGone: boolean): Promise<boolean> {
    const next = await find(scan);
    if (!next) throw sessionDeleted(format.name, session.id);
    const hasMoved = isGone || next.current.journal.path !== session.current.journal.path;
    session = hasMoved ? next : { ...next, current: session.current };
    return hasMoved;
  }

  async function catchUp(scan: Scan, refreshed: Refreshed, othersChanged: boolean): Promise<Change | undefined> {
    if (!refreshed && !othersChanged) return undefined;
    const { current, otherFiles } = session;
    const isGone = refreshed === 'gone';
    let change = isGone ? undefined : refreshed;
    if (change) await current.update(scan, change);
    const mayHaveMoved = isGone || othersChanged || format.continuation?.isMarked(await current.facts(scan));
    if (mayHaveMoved && (await relocate(scan, isGone))) change = { type: 'rewritten' };
    await checkFacts(scan);
    const isRelatedNew = (othersChanged || change?.type === 'rewritten') && (await related?.update(session, scan));
    if (isRelatedNew && change?.type !== 'rewritten') return { type: 'edited', at: -1 };
    if (change) return change;

    // Only another file changed, and that may make no difference to this session.
    const isRedescribed = described && !isDeepStrictEqual(described, await describeFile(format, session, scan));
    return isRedescribed || !isDeepStrictEqual(otherFiles, session.otherFiles) ? { type: 'appended' } : undefined;
  }

  await checkFacts(opening);
  await related?.update(session, opening);
  // `locate` may have read a sidecar before its status was recorded, so the first refresh looks again.
  if (format.sidecars) session.others.invalidate();

  return {
    get id() {
      return session.id;
    },
    get paths() {
      return [session.current.journal.path, ...session.otherFiles, ...(related?.paths ?? [])];
    },
    async describe(scan) {
      described = await describeFile(format, session, scan);
      return described;
    },
    directory: async (scan) => (await summarize(format, session, scan)).cwd,
    walk: (scan, from) => assemble(parts(scan, from, selected), settings, scan, from !== undefined),
    select(leaf) {
      selected = leaf;
    },
    seal: (position) => session.current.journal.seal(position) + (related?.seal ?? ''),
    sift: async (scan, sieve, below) =>
      related?.hasEarlierFile ? allSuspect(below) : session.current.journal.sift(scan, sieve, below),
    leap: format.skim && ((scan, from, above) => skipByLinks({ parts, settings }, scan, from, above)),
    plan: format.plan && (async (scan) => format.plan?.(session.current.journal, scan)),
    approval: async (scan) => format.approval?.(session.current.journal, scan),
    spend: format.spend && ((scan) => requestsOf(session, scan)),

    refresh(scan) {
      const othersChanged = session.others.hasChanged() || related?.hasChanged() === true;
      const refreshed = refreshJournal(scan);
      if (refreshed instanceof Promise) return refreshed.then((change) => catchUp(scan, change, othersChanged));
      // An idle session costs no promise.
      return refreshed || othersChanged ? catchUp(scan, refreshed, othersChanged) : undefined;
    },
  };
}

function goneOrThrow(error: unknown): 'gone' {
  if (error instanceof HistoryError && error.code === 'not_found') return 'gone';
  throw error;
}
