// The built-in readers. The command line, the viewer, the benchmarks and the tests all learn of them from here.
import type { Reader, ReaderOptions } from '@turntail/core';
import { antigravity } from '@turntail/reader-antigravity';
import { claude, qoder } from '@turntail/reader-claude';
import { cline } from '@turntail/reader-cline';
import { codex } from '@turntail/reader-codex';
import { copilot } from '@turntail/reader-copilot';
import { cursor } from '@turntail/reader-cursor';
import { cursorEditor } from '@turntail/reader-cursor-editor';
import { dsh } from '@turntail/reader-dsh';
import { gemini } from '@turntail/reader-gemini';
import { goose } from '@turntail/reader-goose';
import { hermes } from '@turntail/reader-hermes';
import { kimi } from '@turntail/reader-kimi';
import { openclaw } from '@turntail/reader-openclaw';
import { kilo, opencode } from '@turntail/reader-opencode';
import { ohMyOpenCode, ohMyPi } from '@turntail/reader-pi';
import { qwen } from '@turntail/reader-qwen';
import { t3 } from '@turntail/reader-t3';
import { pi } from './pi.ts';

/** Makes a provider's reader, as `claude` does. */
export type ReaderFactory = (options?: ReaderOptions) => Reader;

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
  kilo,
  copilot,
  gemini,
  qwen,
  cline,
  goose,
  openclaw,
  'cursor-editor': cursorEditor,
};
