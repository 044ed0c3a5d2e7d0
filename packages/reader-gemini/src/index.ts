import type { Reader, ReaderOptions } from '@turntail/core';
import { jsonDocuments } from '@turntail/core/json';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { parts } from './entries.ts';
import { describe, documentFacts, type Facts, summaryRules, timeOf } from './facts.ts';
import { launch } from './launch.ts';
import { identify, locate, roots, sidecars } from './locate.ts';
import { decode, type GeminiRecord, label } from './records.ts';
import { spend } from './spend.ts';
import { PLAN_MARKERS } from './tools.ts';

/** A reader of Gemini CLI's sessions, under `.gemini` in `$GEMINI_CLI_HOME` or the home folder. */
export const gemini: (options?: ReaderOptions) => Reader = defineJsonlReader<GeminiRecord, Facts>({
  id: 'gemini',
  name: 'Gemini CLI',
  aliases: ['geminicli'],
  variable: 'GEMINI_CLI_HOME',
  roots,
  topFolders: ['tmp'],
  resume: (id) => ['gemini', '--resume', id],
  planMarkers: PLAN_MARKERS,
  storage: jsonDocuments({ extension: '.json', records: 'messages', header: documentFacts }),
  locate,
  identify,
  sidecars,
  decode,
  label,
  timeOf,
  summary: summaryRules,
  describe,
  launch,
  parts: (journal, scan, from, _leaf, settings) => parts(journal, scan, from, settings),
  spend,
});
