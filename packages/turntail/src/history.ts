import { HistoryError, type Reader, type ReaderOptions } from '@turntail/core';
import { readerSet } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { PROVIDERS } from './providers.ts';

/** Every agent's history. */
export interface History {
  readonly readers: Reader[];
  /** Takes a provider id or alias, in any case, with spaces, hyphens or underscores. */
  reader(name: string): Reader;
  /** All providers' sessions, merged. One provider's failure does not hide the others. */
  sessions: Reader['sessions'];
  close(): void;
}

/** What `createHistory` takes. */
export interface HistoryOptions extends Omit<ReaderOptions, 'roots'> {
  /** Store locations by provider id, instead of that provider's defaults. */
  roots?: Record<string, string[]>;
}

const simplify = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** Makes a reader for every provider. An agent that is not installed simply has no sessions. */
export function createHistory({ roots = {}, ...options }: HistoryOptions = {}): History {
  const known = `The providers are ${Object.keys(PROVIDERS).join(', ')}.`;
  if (typeof roots !== 'object' || roots === null || Array.isArray(roots)) {
    throw new HistoryError('invalid_argument', `roots must map provider ids to arrays of paths. ${known}`);
  }
  for (const id of Object.keys(roots)) {
    if (!Object.hasOwn(PROVIDERS, id)) throw new HistoryError('unknown_provider', `roots names ${quote(id)}. ${known}`);
  }

  const readers = Object.entries(PROVIDERS).map(([id, create]) => create({ ...options, roots: roots[id] }));
  const set = readerSet(readers);
  return {
    readers,
    reader(name) {
      const wanted = typeof name === 'string' ? simplify(name) : undefined;
      const found = readers.find(({ source }) =>
        [source.provider, source.name, ...source.aliases].some((alias) => simplify(alias) === wanted),
      );
      if (found) return found;
      throw new HistoryError('unknown_provider', `There is no provider called ${quote(name)}. ${known}`);
    },
    sessions: (listing) => set.sessions(listing),
    close() {
      for (const reader of readers) reader.close();
    },
  };
}
