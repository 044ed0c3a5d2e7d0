// A format says where its sessions are only by walking its folders. Shown just the folders that lead to one path,
// the same walk says which sessions lie there, at a cost that does not grow with the store.
import { dirname, sep } from 'node:path';
import type { Files } from './confined.ts';

/** Whether a path is another one, or lies below it. */
export const isAtOrBelow = (path: string, other: string): boolean =>
  path === other || path.startsWith(other.endsWith(sep) ? other : other + sep);

/** Access that lists only what leads to a path, what lies beside it and what lies below it. */
export const filesToward = (files: Files, path: string): Files => ({
  ...files,
  list(folder, scan, most) {
    if (folder === dirname(path) || isAtOrBelow(folder, path)) return files.list(folder, scan, most);
    if (!isAtOrBelow(path, folder)) return [];
    return files.list(folder, scan).filter(({ name }) => isAtOrBelow(path, folder + sep + name));
  },
});
