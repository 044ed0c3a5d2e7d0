import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { zstd } from '@turntail/core/zstd';
import { parts } from './entries.ts';
import { checkHeader, describe, type Facts, summaryRules, timeOf, windowBytes } from './facts.ts';
import { launch } from './launch.ts';
import { locate, newestFile, roots, workspaceOf } from './locate.ts';
import { COMPRESSION } from './log.ts';
import { plan } from './plan.ts';
import { type DshRecord, decode } from './records.ts';
import { spend } from './spend.ts';
import { approval } from './turn-state.ts';

/** A reader of DeepSeek Harness's sessions, under `$DSH_HOME` or `~/.dsh`. */
export const dsh: (options?: ReaderOptions) => Reader = defineJsonlReader<DshRecord, Facts>({
  id: 'dsh',
  name: 'DeepSeek Harness',
  aliases: ['deepseekharness'],
  variable: 'DSH_HOME',
  roots,
  topFolders: ['sessions'],
  locate,
  escapesIds: true,
  // A log that is opened by its path may have been copied to any folder, so it goes by the id in its header.
  identify: () => ({}),
  newestFile,
  sidecars: (path) => [workspaceOf(path)],
  storage: zstd({ ...COMPRESSION, windowBytes }),
  decode,
  checkHeader,
  timeOf,
  summary: summaryRules,
  describe,
  launch,
  parts,
  plan,
  spend,
  approval,
});
