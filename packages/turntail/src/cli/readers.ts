// Loading every reader takes longer than most commands do, so a command that names one provider loads only that.
import type { Reader } from '@turntail/core';
import manifest from '../../package.json' with { type: 'json' };
import type { HistoryOptions } from '../history.ts';
import type { ReaderFactory } from '../providers.ts';

/** Every built-in reader, or the one that a provider's id or alias names. */
export async function createReaders(name: string | undefined, options: HistoryOptions): Promise<Reader[]> {
  const create = name === undefined ? undefined : await loadAlone(name);
  if (name !== undefined && create) return [create({ ...options, roots: options.roots?.[name] })];
  const history = (await import('../history.ts')).createHistory(options);
  return name === undefined ? history.readers : [history.reader(name)];
}

/** The factory of a provider whose package and export are both named by its id. Only the readers know the other names. */
async function loadAlone(id: string): Promise<ReaderFactory | undefined> {
  if (id === 'pi') return (await import('../pi.ts')).pi;
  const name = `@turntail/reader-${id}`;
  return Object.hasOwn(manifest.dependencies, name) ? (await import(/* @vite-ignore */ name))[id] : undefined;
}
