// Follows a session of loose files. A record is rewritten without a change to any folder, so each file that may still
// change is watched by itself.
import { hash } from 'node:crypto';
import { StatSnapshot } from '@turntail/core/jsonl';
import { digest, quietScan, type Scan, type Settings, type Transcript } from '@turntail/core/provider';
import { planIn } from '../plan.ts';
import type { Key } from '../records.ts';
import { MAX_PARTS } from '../rows.ts';
import { walk } from '../walk.ts';
import type { LooseSession } from './session.ts';

/** Only a running response changes, and only the prompts that were queued meanwhile lie above it. */
const LIVE_MESSAGES = 8;

/** A session as of the last check. */
interface Seen {
  keys: Key[];
  files: StatSnapshot;
}

/** The transcript of a session that is kept as loose files. */
export async function openTranscript(session: LooseSession, settings: Settings, opening: Scan): Promise<Transcript> {
  const { id, path, storage } = session;
  let seen = await look(session, opening);

  async function catchUp(scan: Scan) {
    const before = seen;
    seen = await look(session, scan);
    return { type: 'edited', at: Math.min(unchangedUpTo(before, seen), unchangedUpTo(seen, before)) } as const;
  }

  return {
    id,
    get paths() {
      return [path, storage.messageFolder(id), ...seen.keys.slice(-1).map((key) => storage.messageFile(id, key.id))];
    },
    describe: (scan) => session.describe(scan),
    walk: (scan, from) => walk(session, settings, scan, from),
    seal: ({ at, state }) => digest(JSON.stringify(['files', at, state])),
    refresh: (scan) => (seen.files.hasChanged() ? catchUp(scan) : undefined),
    revision: (scan) => fingerprint(session, Infinity, scan),
    fingerprint: (scan, at) => fingerprint(session, at, scan),
    plan: async (scan) =>
      session.hasPlan() ? planIn(session.messages(quietScan(scan)), scan, settings.bounds) : undefined,
    spend: (scan) => session.spend(scan),
  };
}

/** Each path is recorded before it is read, so a write in between shows at the next check. */
async function look(session: LooseSession, scan: Scan): Promise<Seen> {
  const { id, path, storage } = session;
  const files = new StatSnapshot({ waitsForTimeStep: true });
  files.add(path);
  files.add(storage.messageFolder(id));
  const { keys } = await session.branch(scan);
  for (const { id: message } of keys.slice(-LIVE_MESSAGES)) {
    files.add(storage.messageFile(id, message));
    files.add(storage.partFolder(message));
    for (const part of storage.partFiles(message).slice(0, MAX_PARTS)) files.add(part);
  }
  return { keys, files };
}

/** The highest position below the messages of one look that may have changed, or that the other look lacks. */
function unchangedUpTo({ keys }: Seen, other: Seen): number {
  const changed = keys.find(({ id }, index) => index >= keys.length - LIVE_MESSAGES || id !== other.keys[index]?.id);
  return (changed?.at ?? Infinity) - 1;
}

/** A digest of which messages lie at and below a position, and of the content of those that may have been rewritten. */
async function fingerprint(session: LooseSession, at: number, scan: Scan): Promise<string> {
  const branch = await session.branch(scan);
  const keys = branch.keys.filter((key) => key.at <= at);
  const digests = keys.map(({ id }) => id);
  for (const key of keys.slice(-LIVE_MESSAGES)) {
    digests.push(hash('sha1', JSON.stringify(await session.message(branch, key, scan))));
  }
  return hash('sha1', digests.join());
}
