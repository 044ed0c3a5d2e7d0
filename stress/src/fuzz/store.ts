import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Random } from '../random.ts';
import { throughCompression } from '../zstd.ts';
import { mutateBytes } from './bytes.ts';
import { mutateDatabase } from './database.ts';
import { mutateLines } from './json.ts';

// Relative to the bundle in stress/dist.
const FIXTURES = fileURLToPath(new URL('../../fixtures', import.meta.url));

/** A fixture's copy, with some of its files damaged. */
export interface DamagedStore {
  home: string;
  provider: string;
  fixture: string;
  /** The sessions that it had while it was whole. */
  ids: string[];
}

const foldersIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .flatMap((item) => (item.isDirectory() ? [item.name] : []))
    .sort();

/** Copies a fixture to `home` and damages it. Every provider is as likely, however many fixtures it has. */
export function damagedStore(home: string, random: Random): DamagedStore {
  const provider = random.pick(foldersIn(FIXTURES));
  const names = foldersIn(join(FIXTURES, provider)).map((name) => join(provider, name));
  const fixture = random.pick(names.filter((name) => existsSync(join(FIXTURES, name, 'truth.json'))));
  cpSync(join(FIXTURES, fixture, 'home'), home, { recursive: true });

  const files = readdirSync(home, { recursive: true, withFileTypes: true })
    .flatMap((item) => (item.isFile() ? [join(item.parentPath, item.name)] : []))
    .sort();
  const chosen = new Set([random.pick(files), random.pick(files)]);
  // Closing a database removes its log.
  for (const path of chosen) if (existsSync(path)) damage(path, random);

  const truth: { sessions: { id: string }[] } = JSON.parse(readFileSync(join(FIXTURES, fixture, 'truth.json'), 'utf8'));
  return { home, provider, fixture, ids: truth.sessions.map(({ id }) => id) };
}

/** Most damage keeps the container valid, since only that reaches the code behind its parser. */
function damage(path: string, random: Random): void {
  const bytes = readFileSync(path);
  const rewrite = (data: string | Uint8Array) => writeFileSync(path, data);
  const mutateText = (plain: Buffer) => Buffer.from(mutateLines(plain.toString(), random));
  if (random.below(4) === 0) rewrite(mutateBytes(bytes, random));
  else if (bytes.toString('latin1', 0, 6) === 'SQLite') mutateDatabase(path, random);
  else if (/\.(jsonl?|zstd?)$/.test(path)) rewrite(throughCompression(path, bytes, mutateText));
  else rewrite(mutateBytes(bytes, random));
}
