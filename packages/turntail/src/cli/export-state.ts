// The file in which `export --all --state` keeps its place. People keep it for years, so each version stays readable.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { HistoryError } from '@turntail/core';
import { parseJson } from '@turntail/core/provider';
import type { ExportState } from '@turntail/export';

const VERSION = 1;

/** The state in a file, which is empty if there is no such file yet. */
export function readState(path: string): ExportState {
  if (!existsSync(path)) return new Map();
  const text = naming(path, 'read', () => new TextDecoder().decode(readFileSync(path)));
  const { version, checkpoints }: { version?: unknown; checkpoints?: unknown } = Object(parseJson(text));
  if (typeof version === 'number' && version > VERSION) {
    throw new HistoryError('invalid_argument', `${path} was written by a later release. Upgrade turntail.`);
  }
  const pairs = typeof checkpoints === 'object' && checkpoints !== null ? Object.entries(checkpoints) : undefined;
  if (version === VERSION && pairs?.every(([, value]) => typeof value === 'string')) return new Map(pairs);
  throw new HistoryError(
    'invalid_argument',
    `${path} is damaged, or is not an export's state. Name a file that does not exist, to export everything again.`,
  );
}

/** Replaces the file in one step, so that a crash leaves the old state or the new one. */
export function writeState(path: string, state: ExportState): void {
  const temporary = `${path}.${process.pid}.tmp`;
  const text = JSON.stringify({ version: VERSION, checkpoints: Object.fromEntries(state) });
  naming(path, 'written', () => {
    try {
      writeFileSync(temporary, `${text}\n`, { flush: true });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}

function naming<T>(path: string, verb: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new HistoryError('invalid_argument', `The state in ${path} could not be ${verb}: ${cause}`);
  }
}
