import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { continuation } from './continuation.ts';
import { parts } from './entries.ts';
import { describe, summaryRules } from './facts.ts';
import { identify, locate, roots } from './locate.ts';
import { decode } from './records.ts';
import { skim } from './skim.ts';

export { qoder } from './qoder.ts';

/** A reader of Claude Code's sessions, under `$CLAUDE_CONFIG_DIR` or `~/.claude`. */
export const claude: (options?: ReaderOptions) => Reader = defineJsonlReader({
  id: 'claude',
  name: 'Claude Code',
  aliases: ['claudecode'],
  variable: 'CLAUDE_CONFIG_DIR',
  roots,
  topFolders: ['projects'],
  locate,
  identify,
  decode,
  skim,
  summary: summaryRules,
  describe,
  parts,
  continuation,
});
