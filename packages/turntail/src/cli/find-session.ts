import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { HistoryError, type Reader, type Session, type SessionRef } from '@turntail/core';
import { askReaders, listSessions } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import type { Context } from './context.ts';

/** A session, and how to ask for it. */
export interface Found {
  reader: Reader;
  ref: SessionRef;
  session: Session;
}

const MOST_SUGGESTIONS = 5;

/** The session that an argument names: an id, a unique prefix or a transcript's path, else the directory's latest. */
export async function findSession(context: Context, name: string | undefined): Promise<Found> {
  if (name === undefined) return latestHere(context);
  const path = resolve(context.cwd, name);
  if (/[\\/]|\.(jsonl|zstd?|db|txt)$/.test(name) && (existsSync(path) || /[\\/]/.test(name)))
    return byPath(context, path);

  const { found, errors } = await askReaders(context.readers, name, context);
  const matches = found.length ? await withoutRepeats(context, found) : await byPrefix(context, name);
  const [only] = matches;
  if (only && matches.length === 1) return only;
  if (only) {
    const some = matches.slice(0, MOST_SUGGESTIONS).map(({ session }) => `\n  ${session.provider}  ${session.id}`);
    throw new HistoryError(
      'ambiguous',
      `${matches.length} sessions match ${quote(name)}. Give more of the id, or --provider.${some.join('')}`,
    );
  }
  const [telling] = context.readers.length === 1 ? errors : errors.filter(({ code }) => code !== 'not_found');
  throw (
    telling ?? new HistoryError('not_found', `No session's id starts with ${quote(name)}. See them with: turntail list`)
  );
}

async function latestHere(context: Context): Promise<Found> {
  const { found, errors } = await askReaders(context.readers, { cwd: context.cwd }, context);
  const [latest] = found.sort((a, b) => b.session.updatedAt.localeCompare(a.session.updatedAt));
  if (latest) return { ...latest, ref: latest.session.id };
  throw (
    errors.find(({ code }) => code !== 'not_found') ??
    new HistoryError('not_found', `No session was run in ${quote(context.cwd)}. Name one from: turntail list`)
  );
}

async function byPath(context: Context, path: string): Promise<Found> {
  // Related agents share a format, and then only the place tells them apart.
  const owns = ({ source }: Reader) => Number(source.roots.some((root) => path.startsWith(root + sep)));
  const readers = context.readers.toSorted((a, b) => owns(b) - owns(a));
  if (!existsSync(path)) throw new HistoryError('not_found', `There is no file at ${quote(path)}.`);
  const { found, errors } = await askReaders(readers, { path }, { most: 1, signal: context.signal });
  if (found[0]) return found[0];
  const telling =
    readers.length === 1 || readers.some(owns) ? errors[0] : errors.find(({ code }) => code === 'access_denied');
  throw (
    telling ?? new HistoryError('unsupported_format', `${quote(path)} is not a transcript of any agent that we read.`)
  );
}

/** Related agents that share a folder all find its sessions, and the listing knows whose each one is. */
async function withoutRepeats(context: Context, found: Found[]): Promise<Found[]> {
  if (!found[0] || found.length === 1) return found;
  const listed = await byPrefix(context, found[0].session.id);
  const own = found.filter(({ reader }) => listed.some((match) => match.reader === reader));
  return own.length ? own : found;
}

async function byPrefix({ readers, signal }: Context, prefix: string): Promise<Found[]> {
  const found: Found[] = [];
  const [filter, among] = [{ limit: Infinity, subagents: true, signal }, readers.map(({ source }) => source)];
  for (const reader of readers) {
    const { sessions } = await listSessions([reader.source], Infinity, filter, among);
    for (const session of sessions) {
      if (session.id.startsWith(prefix) || session.resumeId?.startsWith(prefix))
        found.push({ reader, ref: session.id, session });
    }
  }
  return found;
}
