import type { Reader, ReaderOptions } from '@turntail/core';
import { jsonDocuments } from '@turntail/core/json';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { parts } from './entries.ts';
import { describe, documentFacts, type Facts, summaryRules, timeOf } from './facts.ts';
import { identify, locate, roots, sidecars } from './locate.ts';
import { decode, label, type QwenRecord } from './records.ts';
import { register } from './register.ts';
import { skim } from './skim.ts';
import { spend } from './spend.ts';

/** A reader of Qwen Code's sessions, under `$QWEN_RUNTIME_DIR`, and under `$QWEN_HOME` or `~/.qwen`. */
export const qwen: (options?: ReaderOptions) => Reader = defineJsonlReader<QwenRecord, Facts>({
  id: 'qwen',
  name: 'Qwen Code',
  aliases: ['qwencode'],
  variable: 'QWEN_HOME',
  roots,
  topFolders: ['projects', 'tmp'],
  // The documents of 0.1 lie where current releases do not look.
  resume: (id, [path]) => (path?.endsWith('.json') ? undefined : ['qwen', '--resume', id]),
  planMarkers: ['"todo_write"'],
  storage: jsonDocuments({ extension: '.json', records: 'messages', header: documentFacts }),
  locate,
  identify,
  sidecars,
  decode,
  label,
  skim,
  timeOf,
  summary: summaryRules,
  describe,
  parts,
  register,
  spend,
});
