// Which file a status belongs to. Node's plain numbers do not always say.
import { fstatSync, type Stats, statSync } from 'node:fs';

/** The part of a file's status that shows a change. */
export type FileVersion = Pick<Stats, 'dev' | 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>;

/** The file ids that a number would round, as it does those of NTFS above 2 ** 53. Neighbouring files then share one. */
const largeIds = new WeakMap<FileVersion, bigint | undefined>();

const idOf = (stats: FileVersion): number | bigint =>
  Number.isSafeInteger(stats.ino) ? stats.ino : (largeIds.get(stats) ?? stats.ino);

/** On Windows, Node 22.12 to 22.16 and 24.0 to 24.1 give one file different devices by path, by link and by descriptor. */
const deviceOf = (stats: FileVersion): number => (process.platform === 'win32' ? 0 : stats.dev);

/** A path's status, with its exact id for `isSameFile`. Undefined if nothing is there. */
export function statPath(path: string): Stats | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !Number.isSafeInteger(stats.ino)) {
    largeIds.set(stats, statSync(path, { bigint: true, throwIfNoEntry: false })?.ino);
  }
  return stats;
}

/** An open file's status, with its exact id for `isSameFile`. */
export function statDescriptor(descriptor: number): Stats {
  const stats = fstatSync(descriptor);
  if (!Number.isSafeInteger(stats.ino)) largeIds.set(stats, fstatSync(descriptor, { bigint: true }).ino);
  return stats;
}

/** A status's version alone, which takes far less memory to keep. */
export function versionOf(stats: FileVersion): FileVersion {
  const { dev, ino, size, mtimeMs, ctimeMs } = stats;
  const version = { dev, ino, size, mtimeMs, ctimeMs };
  if (!Number.isSafeInteger(ino)) largeIds.set(version, largeIds.get(stats));
  return version;
}

/** Whether two statuses are of one file. */
export const isSameFile = (a: FileVersion, b: FileVersion): boolean =>
  idOf(a) === idOf(b) && deviceOf(a) === deviceOf(b);

/** A text that two statuses share only if they are of one file. */
export const fileIdentity = (stats: Stats): string => `${deviceOf(stats)}:${idOf(stats)}`;
