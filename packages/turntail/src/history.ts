import { HistoryError, type Reader, type ReaderOptions } from '@turntail/core';
import { readerSet, sourceOf } from '@turntail/core/internal';
import { quote } from '@turntail/core/provider';
import { PROVIDERS, type ReaderFactory } from './providers.ts';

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
  /** The factories of the host's own readers, besides the built-in ones. One with a built-in's id takes its place. */
  providers?: readonly ReaderFactory[];
}

const simplify = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
const invalid = (message: string) => new HistoryError('invalid_argument', message);

/** Makes a reader for every provider. An agent that is not installed simply has no sessions. */
export function createHistory({ roots = {}, providers = [], ...options }: HistoryOptions = {}): History {
  if (typeof roots !== 'object' || roots === null || Array.isArray(roots)) {
    throw invalid(`roots must map provider ids to arrays of paths. ${listProviders(Object.keys(PROVIDERS))}`);
  }
  const own = createOwnReaders(providers, options, roots);
  const ids = [...new Set([...Object.keys(PROVIDERS), ...own.keys()])];
  const known = listProviders(ids);
  for (const id of Object.keys(roots)) {
    if (!ids.includes(id)) throw new HistoryError('unknown_provider', `roots names ${quote(id)}. ${known}`);
  }

  const readers = ids.flatMap((id) => own.get(id) ?? PROVIDERS[id]?.({ ...options, roots: roots[id] }) ?? []);
  const set = readerSet(readers);
  return {
    readers,
    reader(name) {
      const isWanted = (candidate: string) => typeof name === 'string' && simplify(candidate) === simplify(name);
      const found =
        readers.find(({ provider }) => isWanted(provider)) ??
        readers.find(({ source }) => [source.name, ...source.aliases].some(isWanted));
      if (found) return found;
      throw new HistoryError('unknown_provider', `There is no provider called ${quote(name)}. ${known}`);
    },
    sessions: (listing) => set.sessions(listing),
    close() {
      for (const reader of readers) reader.close();
    },
  };
}

const listProviders = (ids: string[]): string => `The providers are ${ids.join(', ')}.`;

/** The readers of a host's own providers, by id. */
function createOwnReaders(
  providers: readonly ReaderFactory[],
  options: ReaderOptions,
  roots: Record<string, string[]>,
): Map<string, Reader> {
  if (!Array.isArray(providers) || providers.some((create) => typeof create !== 'function')) {
    throw invalid("providers must be an array of readers' factories, such as [myReader] and not [myReader()].");
  }
  const readers = new Map<string, Reader>();
  for (const create of providers) {
    // Only a reader knows its provider's id, so one that turns out to have roots is made again.
    let reader = create(options);
    const id = sourceOf(reader).provider;
    if (readers.has(id)) throw invalid(`Two of the providers have the id ${quote(id)}.`);
    if (Object.hasOwn(roots, id)) {
      reader.close();
      reader = create({ ...options, roots: roots[id] });
    }
    readers.set(id, reader);
  }
  return readers;
}
