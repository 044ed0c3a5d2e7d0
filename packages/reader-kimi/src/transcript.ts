import type { Stats } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { HistoryError } from '@turntail/core';
import { type Files, isUnchanged, isUnwritten, Journal, misencoding, statOf } from '@turntail/core/jsonl';
import { assemble, quietScan, quote, type Scan, type Settings, type Transcript } from '@turntail/core/provider';
import { activeBranch } from './branch.ts';
import { parts } from './entries.ts';
import { statePath } from './metadata.ts';
import { decode, type KimiRecord } from './records.ts';
import { imported, unknown } from './refusals.ts';
import { describe, type Found, idOf, isImported } from './session.ts';

const PROTOCOLS = ['1.4', '1.5'];
const HEADER_BYTES = 4096;

/** How to reach one session, now and after its metadata changes. */
interface Access {
  settings: Settings;
  files: Files;
  /** The indexes in which it may be marked as deleted. */
  indexes: string[];
  find(scan: Scan): Promise<Found | undefined>;
}

/** One agent's conversation, or undefined if there is none. */
export async function openTranscript(access: Access, scan: Scan): Promise<Transcript | undefined> {
  const { settings, files, indexes, find } = access;
  const first = await find(scan);
  if (!first) return undefined;
  if (isImported(first)) throw imported();

  const open = (path: string) => new Journal(path, { files, recordBytes: settings.bounds.recordBytes, decode });
  const id = idOf(first.session, first.name);
  let found = first;
  let journal = open(found.journal);
  let hasHeader = await checkHeader(journal, scan);

  const metadataPaths = () => [...(found.folder ? [statePath(found.folder)] : []), ...indexes];
  /** Their statuses from before the last look-up. The first look-up has none, since it finds the paths. */
  let seen: (Stats | undefined)[] = [];

  /** Finds the session again if its metadata was written, and says whether that made a difference. */
  async function refreshMetadata(again: Scan): Promise<boolean> {
    const now = metadataPaths().map(statOf);
    if (now.every((stats, index) => isUnchanged(stats, seen[index]))) return false;
    const next = await find(again);
    if (!next) throw new HistoryError('not_found', `Kimi Code session ${quote(id)} has been deleted or moved away.`);
    const differs = !isDeepStrictEqual(found, next);
    [found, seen] = [next, now];
    return differs;
  }

  return {
    id,
    get paths() {
      return [journal.path, ...metadataPaths()];
    },
    describe: () => describe(found),
    seal: (position) => journal.seal(position),
    sift: (sifting, sieve, below) => journal.sift(sifting, sieve, below),
    walk(walking, from) {
      const sessionOf = (agent: string) => idOf(found.session, agent);
      const meanings = parts(activeBranch(journal, walking, from), settings, sessionOf, walking);
      return assemble(meanings, settings, walking, from !== undefined);
    },
    async refresh(again) {
      const isRedescribed = await refreshMetadata(again);
      const hasMoved = found.journal !== journal.path;
      if (hasMoved) journal = open(found.journal);
      const change = hasMoved ? ({ type: 'rewritten' } as const) : journal.refresh();
      if (change?.type === 'rewritten' || (change && !hasHeader)) hasHeader = await checkHeader(journal, again);
      return change ?? (isRedescribed ? { type: 'appended' } : undefined);
    },
  };
}

/** Whether a journal's header has been written yet. It throws unless the protocol is one that we read. */
async function checkHeader(journal: Journal<KimiRecord>, scan: Scan): Promise<boolean> {
  for await (const { record, end } of journal.forward(
    { ...quietScan(scan), observe: scan.observe },
    { end: HEADER_BYTES },
  )) {
    // Lines that end in a bare CR are one unfinished line, which would read as an empty session.
    const endsLine = /^\r?(\n|$)/.test(journal.bytes(end, Math.min(end + 2, journal.size)).toString());
    if (record.type !== 'metadata' || !endsLine) break;
    const version = record.protocol_version;
    if (PROTOCOLS.includes(version)) return true;
    if (version === '1.0') throw imported();
    throw unknown(/^\d{1,3}\.\d{1,3}$/.test(version) ? `protocol ${version}` : 'a new protocol');
  }
  if (isUnwritten(journal)) return false;
  const why = misencoding(journal) ?? 'it does not start with a line of metadata. Check the path.';
  throw new HistoryError('unsupported_format', `${quote(journal.path)} is not a Kimi Code journal: ${why}`);
}
