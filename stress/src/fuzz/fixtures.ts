import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PROVIDERS as FACTORIES } from 'turntail';

// Relative to the bundle in stress/dist.
const FIXTURES = fileURLToPath(new URL('../../fixtures', import.meta.url));

const foldersIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .flatMap((item) => (item.isDirectory() ? [item.name] : []))
    .sort();

/** The ids of the built-in providers, each of which has fixtures. */
export const PROVIDERS = Object.keys(FACTORIES).sort();

/** The names of a provider's fixtures. */
export const fixturesOf = (provider: string): string[] =>
  foldersIn(join(FIXTURES, provider)).filter((name) => existsSync(join(FIXTURES, provider, name, 'truth.json')));

/** The files under a folder whose paths match. By default, those of every fixture. */
export const filesIn = (pattern: RegExp, folder = FIXTURES): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((item) => (item.isFile() ? [join(item.parentPath, item.name)] : []))
    .filter((path) => pattern.test(path))
    .sort();

/** Copies a fixture's files into a home, and gives the ids of its sessions. */
export function copyFixture(provider: string, name: string, home: string): string[] {
  const folder = join(FIXTURES, provider, name);
  cpSync(join(folder, 'home'), home, { recursive: true });
  const truth: { sessions: { id: string }[] } = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'));
  return truth.sessions.map(({ id }) => id);
}
