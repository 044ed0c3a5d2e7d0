import { HistoryError } from '../../model/errors.ts';
import { assemble } from '../../provider/assemble.ts';
import type { Change, Description, Leaf, Position, Scan, Settings, Transcript } from '../../provider/contract.ts';
import type { JsonlFormat } from './provider.ts';
import { describeFile, type Resolved } from './session-file.ts';
import { type PartSource, skipByLinks } from './skip.ts';

/** A session whose conversation is all in one journal. Which one can change: it may move, or be continued. */
export function journalTranscript<R, F>(
  provider: JsonlFormat<R, F>,
  settings: Settings,
  opened: Resolved<R, F>,
  resolve: (scan: Scan) => Promise<Resolved<R, F>>,
): Transcript {
  let session = opened;
  let selected: Leaf;

  const source: PartSource = { parts: (scan, from) => provider.parts(session.current.journal, scan, from), settings };

  function refreshJournal(): Change | 'moved' | undefined {
    try {
      return session.current.journal.refresh();
    } catch (error) {
      if (error instanceof HistoryError && error.code === 'not_found') return 'moved';
      throw error;
    }
  }

  async function catchUp(scan: Scan, change: Change | 'moved' | undefined, othersChanged: boolean): Promise<Change> {
    if (change && change !== 'moved') await session.current.update(scan, change);
    const mayHaveLeft = change === 'moved' || provider.continuation?.isMarked(session.current.facts);
    if (othersChanged || mayHaveLeft) {
      const next = await resolve(scan);
      if (change === 'moved' || next.current.journal.path !== session.current.journal.path) {
        session = next;
        return { type: 'rewritten' };
      }
      session = { ...next, current: session.current };
    }
    // This throws if the file has become something else.
    describeFile(provider, session);
    return change ?? { type: 'appended' };
  }

  return {
    get id() {
      return session.id;
    },
    get paths() {
      return [session.current.journal.path, ...session.others.statuses.keys()];
    },
    describe: (): Description => describeFile(provider, session),
    walk: (scan, from?: Position) =>
      assemble(provider.parts(session.current.journal, scan, from, selected), settings, scan, from !== undefined),
    select(leaf) {
      selected = leaf;
    },
    seal: (position) => session.current.journal.seal(position),
    sift: (scan, sieve, below) => session.current.journal.sift(scan, sieve, below),
    leap: provider.skim && ((scan, from, above) => skipByLinks(source, scan, from, above)),
    plan: provider.plan && (async (scan) => provider.plan?.(session.current.journal, scan)),

    refresh(scan) {
      const othersChanged = session.others.hasChanged();
      const change = refreshJournal();
      return change || othersChanged ? catchUp(scan, change, othersChanged) : undefined;
    },
  };
}
