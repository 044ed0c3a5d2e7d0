// The `--root PROVIDER=DIR` flag, which is the library's `roots` option.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { HistoryError } from '@turntail/core';
import { expandHome, quote } from '@turntail/core/provider';
import { createReader } from './readers.ts';

const FLAG = '--root PROVIDER=DIR';
const ASSIGNMENT = /^([\w -]+)=(.+)$/s;

/** Whether a value of `--root` has the form that names a store. */
export const namesStore = (value: string): boolean => ASSIGNMENT.test(value);

/** The stores that the flags name, by provider id. A shell does not expand a `~` that follows `=`, so this does. */
export async function parseRoots(
  values: readonly string[],
  cwd: string,
  home: string,
): Promise<Record<string, string[]>> {
  const roots: Record<string, string[]> = {};
  for (const value of values) {
    const [, name, path] = ASSIGNMENT.exec(value) ?? [];
    if (!name || !path) {
      throw new HistoryError(
        'invalid_argument',
        `Write ${FLAG}, such as --root codex=/mnt/codex, not ${quote(value)}.`,
      );
    }
    const { provider } = await createReader(name, { home });
    const root = resolve(cwd, expandHome(path, home));
    if (!existsSync(root)) throw new HistoryError('invalid_argument', `--root ${name}: nothing is at ${quote(root)}.`);
    roots[provider] = [...(roots[provider] ?? []), root];
  }
  return roots;
}

/** A library's message, with the flag in place of the option that its last words advise. */
export const withRootFlag = (message: string): string =>
  message
    .replace(/pass roots\.$/, `pass ${FLAG}.`)
    .replace(/add its target to the roots option\.$/, `name both the store and the link's target with ${FLAG}.`);
