import type { Reader, ReaderOptions } from '@turntail/core';
import { jsonDocuments } from '@turntail/core/json';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { approval } from './approval.ts';
import { parts } from './entries.ts';
import { describe, documentFacts, type Facts, summaryRules, timeOf } from './facts.ts';
import { identify, locate, roots, sidecars } from './locate.ts';
import { type CopilotRecord, decode, label } from './records.ts';
import { register } from './register.ts';
import { skim } from './skim.ts';
import { spend } from './spend.ts';

/** A reader of GitHub Copilot CLI's sessions, under `$COPILOT_HOME` or `~/.copilot`. */
export const copilot: (options?: ReaderOptions) => Reader = defineJsonlReader<CopilotRecord, Facts>({
  id: 'copilot',
  name: 'GitHub Copilot CLI',
  aliases: ['copilotcli', 'githubcopilot'],
  variable: 'COPILOT_HOME',
  roots,
  topFolders: ['session-state', 'history-session-state'],
  resume: (id) => ['copilot', `--resume=${id}`],
  planMarkers: ['"update_todo"'],
  storage: jsonDocuments({ extension: '.json', records: 'timeline', header: documentFacts }),
  locate,
  identify,
  sidecars,
  decode,
  label,
  skim,
  timeOf,
  summary: summaryRules,
  describe,
  parts: (journal, scan, from) => parts(journal, scan, from),
  approval,
  register,
  spend,
});
