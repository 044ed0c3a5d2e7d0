import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { partsBy, partsOf } from './entries.ts';
import { describe, summaryRules } from './facts.ts';
import { identify, locate, roots } from './locate.ts';
import { decode } from './records.ts';
import { skim } from './skim.ts';

export { ohMyOpenCode } from './oh-my-opencode.ts';
export { ohMyPi } from './oh-my-pi.ts';
export { startCall as piToolCall } from './tools.ts';

/** A reader of Pi's sessions, under `$PI_CODING_AGENT_DIR` or `~/.pi/agent`. */
export const pi: (options?: ReaderOptions) => Reader = defineJsonlReader({
  id: 'pi',
  name: 'Pi',
  aliases: ['picodingagent'],
  variable: 'PI_CODING_AGENT_DIR',
  roots,
  topFolders: ['sessions'],
  locate,
  identify,
  decode,
  skim,
  summary: summaryRules,
  describe,
  parts: partsBy((located) => partsOf(located)),
});
