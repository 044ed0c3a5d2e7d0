// How `changesSince` tells, in a later process, that a session or a part of it is as it was.
import type { Stats } from 'node:fs';
import { digest } from '../encoding/digest.ts';
import { isFreshlyWritten } from '../files/time-step.ts';
import type { Scan } from '../provider/scan.ts';
import type { Position, Transcript } from '../provider/transcript.ts';
import type { Revision } from './source.ts';

/** Answers `OpenSession.revision`. */
export async function revisionOf(transcript: Transcript, scan: Scan): Promise<Revision | undefined> {
  const revision = transcript.revision ? fromToken(await transcript.revision(scan)) : revisionOfFiles(transcript.paths);
  // What is read next is then no older than the revision, so a write in between shows as a change the next time.
  await transcript.refresh(scan, Infinity);
  return revision;
}

const fromToken = (token: string | undefined): Revision | undefined =>
  token === undefined ? undefined : { token: digest(token) };

/** The revision of a session that is these files, of which the first is its own. */
export function revisionOfFiles(paths: readonly string[]): Revision | undefined {
  const statuses = paths.map(statusOf);
  const written = statuses.map((stats) => stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
  const [own] = statuses;
  const isFresh = statuses.some((stats) => stats && isFreshlyWritten(stats));
  return (
    own && { token: digest(written.join()), isFresh, file: { size: own.size, written: digest(String(written[0])) } }
  );
}

let fs: typeof import('node:fs') | undefined;

function statusOf(path: string): Stats | undefined {
  // Loaded on use, so that a browser can import this file.
  fs ??= process.getBuiltinModule('node:fs');
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    // Reading the session says why a file cannot be examined.
    return undefined;
  }
}

/** Answers `OpenSession.prove`. */
export async function proofAt(
  transcript: Transcript,
  position: Position,
  scan: Scan,
  floor?: number,
): Promise<string | undefined> {
  const fingerprint = transcript.fingerprint ? await transcript.fingerprint(scan, position.at, floor) : '';
  return fingerprint === undefined
    ? undefined
    : digest(JSON.stringify([position.at, position.state, transcript.seal(position), fingerprint]));
}
