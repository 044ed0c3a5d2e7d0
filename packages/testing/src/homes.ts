import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty folder, or a copy of one, that is removed when the current test ends. */
export function tempHome(copyOf?: string | URL): string {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'turntail-test-')));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  if (copyOf) cpSync(copyOf, home, { recursive: true });
  return home;
}

/** Every regular file below a folder, in order. */
export const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((item) => item.isFile())
    .map((item) => join(item.parentPath, item.name))
    .sort();

/** The names and bytes of a store. SQLite's index of its log, and an empty log, come and go with any connection. */
export function fingerprint(home: string): string[] {
  return filesIn(home).flatMap((path) => {
    if (path.endsWith('-shm')) return [];
    const bytes = readFileSync(path);
    return path.endsWith('-wal') && !bytes.length ? [] : [`${path} ${createHash('sha1').update(bytes).digest('hex')}`];
  });
}
