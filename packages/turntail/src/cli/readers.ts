// Loading every reader takes longer than most commands do, so a command that names providers loads only those.
import type { Reader } from '@turntail/core';
import manifest from '../../package.json' with { type: 'json' };
import type { HistoryOptions } from '../history.ts';
import type { ReaderFactory } from '../providers.ts';

/** Every built-in reader, or one for each provider that these ids or aliases name. */
export async function createReaders(names: readonly string[] | undefined, options: HistoryOptions): Promise<Reader[]> {
  if (names === undefined) return (await import('../history.ts')).createHistory(options).readers;
  const readers = new Map<string, Reader>();
  for (const name of names) {
    const reader = await createReader(name, options);
    readers.set(reader.provider, reader);
  }
  return [...readers.values()];
}

/** The reader that a provider's id or alias names. */
export async function createReader(name: string, options: HistoryOptions): Promise<Reader> {
  const create = await loadAlone(name);
  if (create) return create({ ...options, roots: options.roots?.[name] });
  return (await import('../history.ts')).createHistory(options).reader(name);
}

/** The factory of a provider whose package and export are both named by its id. Only the readers know the other names. */
async function loadAlone(id: string): Promise<ReaderFactory | undefined> {
  if (id === 'pi') return (await import('../pi.ts')).pi;
  const name = `@turntail/reader-${id}`;
  return Object.hasOwn(manifest.dependencies, name) ? (await import(/* @vite-ignore */ name))[id] : undefined;
}
