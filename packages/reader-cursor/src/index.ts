import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { parts } from './entries.ts';
import { describe, summaryRules } from './facts.ts';
import { identify, locate, roots } from './locate.ts';
import { decode, label } from './records.ts';
import { plainText } from './text-layout.ts';
import { PLAN_MARKERS } from './tools.ts';

/** A reader of the agent transcripts of Cursor's editor and command line, under `$CURSOR_DATA_DIR` or `~/.cursor`. */
export const cursor: (options?: ReaderOptions) => Reader = defineJsonlReader({
  id: 'cursor',
  name: 'Cursor',
  aliases: ['cursoragent'],
  variable: 'CURSOR_DATA_DIR',
  roots,
  topFolders: ['projects', 'chats'],
  keepsNoCounts: true,
  resume: (id) => ['cursor-agent', '--resume', id],
  planMarkers: PLAN_MARKERS,
  locate,
  identify,
  decode,
  label,
  plainText,
  // The command line writes each prompt over the marker that ended the turn before it.
  overwritesLastLine: true,
  summary: summaryRules,
  describe,
  parts,
});
