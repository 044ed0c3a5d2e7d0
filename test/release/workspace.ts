import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import ts from 'typescript';

export const root = join(import.meta.dirname, '../..');

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** Every package under packages/, with its folder's name and its manifest. */
export const packages = readdirSync(join(root, 'packages'))
  .map((folder) => ({ folder, path: join(root, 'packages', folder) }))
  .filter(({ path }) => existsSync(join(path, 'package.json')))
  .map((place) => ({ ...place, manifest: JSON.parse(read(place.path, 'package.json')) }));

export const published = packages.filter(({ manifest }) => !manifest.private);

/** The files under a folder whose names match, at any depth. */
export const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name))
    .sort();

/** The packages that some files import or require. */
export function importsOf(files: string[]) {
  const specifiers = files.flatMap((file) => {
    const text = read(file);
    const imported = ts.preProcessFile(text, true, true).importedFiles.map(({ fileName }) => fileName);
    const required = [...text.matchAll(/\b(?:require\d*|createRequire\d*\(import\.meta\.url\))\(["'](.+?)["']\)/g)];
    return [...imported, ...required.map(([, name]) => name)];
  });
  const names = specifiers.filter((name) => !/^(\.|node:)/.test(name)).map((name) => /^(@.+?\/)?[^/]+/.exec(name)[0]);
  return [...new Set(names)].sort();
}

/** Each specifier that a host can import from a package, with the file of its declarations. */
export const entriesOf = ({ path, manifest }) =>
  Object.entries(manifest.exports)
    .filter(([, target]) => target.types)
    .map(([subpath, target]) => ({ specifier: manifest.name + subpath.slice(1), types: join(path, target.types) }));

/** Runs a program to its end and gives what it printed. */
export const run = async (program: string, args: string[], options) =>
  (await promisify(execFile)(program, args, options)).stdout;
