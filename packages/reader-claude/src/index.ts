import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { continuation } from './continuation.ts';
import { parts } from './entries.ts';
import { describe, summaryRules, timeOf } from './facts.ts';
import { checkIsConversation, identify, locate, resume, roots } from './locate.ts';
import { planMarkers } from './plan.ts';
import { decode } from './records.ts';
import { connectRegister } from './register.ts';
import { skim } from './skim.ts';
import { spend } from './spend.ts';

export { qoder } from './qoder.ts';

/** A reader of Claude Code's sessions, under `$CLAUDE_CONFIG_DIR` or `~/.claude`, and of Claude Desktop's local agents. */
export const claude: (options?: ReaderOptions) => Reader = defineJsonlReader({
  id: 'claude',
  name: 'Claude Code',
  aliases: ['claudecode'],
  variable: 'CLAUDE_CONFIG_DIR',
  roots,
  topFolders: ['projects'],
  resume,
  planMarkers,
  locate: (root, query, folders) => locate(root, query, folders),
  identify,
  decode,
  checkHeader: checkIsConversation,
  skim,
  timeOf,
  summary: summaryRules,
  describe,
  parts,
  spend,
  continuation,
  register: connectRegister,
});
