import { existsSync, truncateSync } from 'node:fs';
import type { Disk } from '@turntail/testing/script';

/** Saves a JSON document as an agent does that takes no care: the same file is emptied, and then written again. */
export function saveInPlace(disk: Disk, path: string, document: object): void {
  disk.run(() => existsSync(path) && truncateSync(path));
  disk.append(path, JSON.stringify(document, null, 2));
}
