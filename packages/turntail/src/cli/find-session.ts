import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { HistoryError, type Reader } from '@turntail/core';
import { askReaders, type FoundSession, mostTelling } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import type { Context } from './context.ts';

const MAX_SUGGESTIONS = 5;
const ELSEWHERE = 'If a store is elsewhere, pass --root PROVIDER=DIR.';

/** The session that an argument names: an id, a unique prefix or a transcript's path, else the directory's latest. */
export async function findSession(context: Context, name: string | undefined): Promise<FoundSession> {
  if (name === undefined) return latestHere(context);
  const path = resolve(context.cwd, name);
  if (/[\\/]|\.(jsonl|zstd?|db|txt)$/.test(name) && (existsSync(path) || /[\\/]/.test(name)))
    return byPath(context, path);

  const { found, errors } = await context.set.findAll(name, context);
  const matches = found.length ? found : await byPrefix(context, name);
  const [only] = matches;
  if (only && matches.length === 1) return only;
  if (only) {
    const some = matches.slice(0, MAX_SUGGESTIONS).map(({ session }) => `\n  ${session.provider}  ${session.id}`);
    throw new HistoryError(
      'ambiguous',
      `${matches.length} sessions match ${quote(name)}. Give more of the id, or --provider.${some.join('')}`,
    );
  }
  const telling = context.readers.length === 1 ? errors[0] : mostTelling(errors);
  throw (
    telling ??
    new HistoryError(
      'not_found',
      `No session's id starts with ${quote(name)}. ${ELSEWHERE} See the sessions with: turntail list`,
    )
  );
}

async function latestHere(context: Context): Promise<FoundSession> {
  const { found, errors } = await context.set.findAll({ cwd: context.cwd }, context);
  const [latest] = found.sort((a, b) => b.session.updatedAt.localeCompare(a.session.updatedAt));
  if (latest) return { ...latest, ref: latest.session.id };
  throw (
    mostTelling(errors) ??
    new HistoryError(
      'not_found',
      `No session was run in ${quote(context.cwd)}. ${ELSEWHERE} Name one from: turntail list`,
    )
  );
}

async function byPath(context: Context, path: string): Promise<FoundSession> {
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

async function byPrefix({ readers, set, signal }: Context, prefix: string): Promise<FoundSession[]> {
  const matches: FoundSession[] = [];
  for (const reader of readers) {
    const { found } = await set.listAll(reader, { idPrefix: prefix, subagents: true, signal });
    // A reader from an earlier release lists every session.
    matches.push(
      ...found.filter(({ session }) => session.id.startsWith(prefix) || session.resumeId?.startsWith(prefix)),
    );
  }
  // Some subagents' ids start with their parent's, so every prefix of the parent's id is one of theirs too.
  const extendsMatch = ({ session: { id, parent } }: FoundSession) =>
    parent !== undefined && matches.some(({ session }) => session.id !== id && id.startsWith(session.id));
  return matches.filter((match) => !extendsMatch(match));
}
