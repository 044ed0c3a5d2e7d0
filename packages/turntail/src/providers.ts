// The built-in readers. The command line, the viewer, the benchmarks and the tests all learn of them from here.
import type { Reader, ReaderOptions } from '@turntail/core';
import { withLive } from '@turntail/pi-live';
import { antigravity } from '@turntail/reader-antigravity';
import { claude, qoder } from '@turntail/reader-claude';
import { codex } from '@turntail/reader-codex';
import { cursor } from '@turntail/reader-cursor';
import { dsh } from '@turntail/reader-dsh';
import { hermes } from '@turntail/reader-hermes';
import { kimi } from '@turntail/reader-kimi';
import { opencode } from '@turntail/reader-opencode';
import { ohMyOpenCode, ohMyPi, pi as recordedPi } from '@turntail/reader-pi';
import { t3 } from '@turntail/reader-t3';

/** Makes a provider's reader, as `claude` does. */
export type ReaderFactory = (options?: ReaderOptions) => Reader;

/** Reads Pi's sessions, and follows a running Pi through its extension where that is installed. */
export const pi: ReaderFactory = (options) => withLive(recordedPi(options));

/** Every built-in reader's factory, by provider id. */
export const PROVIDERS: Readonly<Record<string, ReaderFactory>> = {
  claude,
  pi,
  cursor,
  opencode,
  kimi,
  codex,
  dsh,
  t3,
  hermes,
  antigravity,
  qoder,
  omp: ohMyPi,
  omo: ohMyOpenCode,
};
