// Small reads are synchronous: they cost a fifth of the CPU of promises, and callers pause between them.
import {
  closeSync,
  constants,
  type Dirent,
  opendirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { sep } from 'node:path';
import { HistoryError, quote } from '../model/errors.ts';
import type { Scan } from '../provider/scan.ts';
import { dependOn } from './dependencies.ts';
import { type FileVersion, isSameFile, statDescriptor, statPath } from './identity.ts';
import { explain, gone, isAbsence, movedUnderUs } from './system-errors.ts';

/** How much of a small file is read by default. */
export const SMALL_FILE_BYTES = 256 * 1024;

/** Read-only access to what lies under some roots. Nothing whose real path is outside them is listed or opened. */
export interface Files {
  /** The names in a folder, or any `most` of them. One that is absent is empty; one that cannot be read is too, and is reported. */
  list(folder: string, scan: Pick<Scan, 'report'>, most?: number): { name: string; isFolder: boolean }[];
  /** The status of a regular file under the roots. Anything else throws. */
  inspect(path: string): Stats;
  /** A small JSON file's value, or undefined if it is absent, unreadable, too large or malformed. See `SideFiles` to tell which. */
  readJson(path: string, maxBytes?: number): unknown;
  /** A small file's text, or the first `maxBytes` of a larger one. Undefined if it is absent or unreadable. */
  readText(path: string, maxBytes?: number): string | undefined;
}

/** Access confined to these roots. Without any, to wherever a host's own path leads. */
export function filesUnder(roots?: readonly string[]): Files {
  let realRoots: string[] = [];

  function confine(path: string): string {
    dependOn(path, 'immediate');
    const real = realpathSync.native(path);
    const isInside = () =>
      realRoots.some((root) => real === root || real.startsWith(root.endsWith(sep) ? root : root + sep));
    if (!roots || isInside()) return real;
    // A root may have been created since it was last looked at.
    realRoots = roots.flatMap(realPathOf);
    if (isInside()) return real;
    throw new HistoryError(
      'access_denied',
      `${quote(path)} is a link that leads out of the store. To allow that, add its target to the roots option.`,
    );
  }

  const files: Files = {
    list(folder, scan, most = Infinity) {
      try {
        return readFolder(confine(folder), most).map((item) => ({
          name: item.name,
          isFolder:
            item.isDirectory() ||
            (item.isSymbolicLink() && statOf(`${folder}${sep}${item.name}`)?.isDirectory() === true),
        }));
      } catch (error) {
        if (!isAbsence(error)) scan.report(explain(error, folder));
        return [];
      }
    },
    inspect(path) {
      try {
        const stats = statPath(confine(path));
        if (!stats) throw gone(path);
        if (stats.isFile()) return stats;
        const kind = stats.isDirectory() ? 'a folder' : 'a pipe, socket or device';
        throw new HistoryError('unsupported_format', `${quote(path)} is ${kind}, where a file was expected.`);
      } catch (error) {
        throw explain(error, path);
      }
    },
    readJson(path, maxBytes = SMALL_FILE_BYTES) {
      try {
        const stats = statOf(path) && files.inspect(path);
        if (!stats || stats.size > maxBytes) return undefined;
        return JSON.parse(new TextDecoder().decode(readRange(path, stats, 0, stats.size)));
      } catch {
        return undefined;
      }
    },
    readText(path, maxBytes = SMALL_FILE_BYTES) {
      try {
        const stats = statOf(path) && files.inspect(path);
        return stats && new TextDecoder().decode(readRange(path, stats, 0, Math.min(stats.size, maxBytes)));
      } catch {
        return undefined;
      }
    },
  };
  return files;
}

function readFolder(path: string, most: number): Dirent[] {
  if (most === Infinity) return readdirSync(path, { withFileTypes: true });
  const folder = opendirSync(path);
  try {
    const items: Dirent[] = [];
    for (let item = folder.readSync(); item && items.length < most; item = folder.readSync()) items.push(item);
    return items;
  } finally {
    folder.closeSync();
  }
}

function realPathOf(path: string): string[] {
  try {
    return [realpathSync.native(path)];
  } catch {
    return [];
  }
}

/** A path's status, or undefined if it has none that can be had. This reads nothing, so it is not confined. */
export const statOf = (path: string): Stats | undefined => statOrReport(path, { report() {} });

/** As `statOf`, for where undefined would be taken to mean that a session does not exist. Any other cause is reported. */
export function statOrReport(path: string, scan: Pick<Scan, 'report'>): Stats | undefined {
  dependOn(path, 'immediate');
  try {
    return statPath(path);
  } catch (error) {
    if (!isAbsence(error)) scan.report(explain(error, path));
    return undefined;
  }
}

/** False only if nothing is there. A path in a folder that cannot be read may exist, and reading it says why it fails. */
export function mayExist(path: string): boolean {
  dependOn(path, 'immediate');
  try {
    return statPath(path) !== undefined;
  } catch (error) {
    return !isAbsence(error);
  }
}

/** Whether nothing shows a change between two statuses of a path. The change time cannot be set back by a program. */
export const isUnchanged = (a: FileVersion | undefined, b: FileVersion | undefined): boolean =>
  a && b ? isSameFile(a, b) && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs : a === b;

/** Opens the very file that was inspected, so that a link or pipe put in its place since is never read. */
export function openInspected(path: string, inspected: Stats): number {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    const opened = statDescriptor(descriptor);
    if (opened.isFile() && isSameFile(opened, inspected)) return descriptor;
    throw movedUnderUs(path);
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw isAbsence(error) ? movedUnderUs(path) : explain(error, path);
  }
}

/** Fills a buffer from an offset of a file that is known to be long enough. */
export function readInto(buffer: Buffer, descriptor: number, offset: number, path: string): Buffer {
  try {
    for (let filled = 0; filled < buffer.length; ) {
      const count = readSync(descriptor, buffer, filled, buffer.length - filled, offset + filled);
      if (count === 0) throw movedUnderUs(path);
      filled += count;
    }
    return buffer;
  } catch (error) {
    throw explain(error, path);
  }
}

/** Some bytes of an inspected file. */
export function readRange(path: string, inspected: Stats, start: number, end: number): Buffer {
  const descriptor = openInspected(path, inspected);
  try {
    return readInto(Buffer.allocUnsafe(end - start), descriptor, start, path);
  } finally {
    closeSync(descriptor);
  }
}
