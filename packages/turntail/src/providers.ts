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
import { ohMyOpenCode, ohMyPi, pi } from '@turntail/reader-pi';
import { t3 } from '@turntail/reader-t3';

/** Every reader's factory, by provider id. */
export const PROVIDERS: Record<string, (options?: ReaderOptions) => Reader> = {
  claude,
  pi: (options) => withLive(pi(options)),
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
