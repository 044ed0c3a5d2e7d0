import type { Reader, ReaderOptions, ToolCall } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { partsBy, partsOf } from './entries.ts';
import { describe, summaryRules, timeOf } from './facts.ts';
import { createdAt, identify, locate, resumeBy, roots } from './locate.ts';
import { decode } from './records.ts';
import { skim } from './skim.ts';
import { spend } from './spend.ts';
import { startCall } from './tools.ts';

export { piMeaning } from './family.ts';
export { ohMyOpenCode } from './oh-my-opencode.ts';
export { ohMyPi } from './oh-my-pi.ts';

/** A call as Pi's reader gives it before its result is stored. */
export const piToolCall = (id: string, name: string, input: unknown): ToolCall => {
  // Only a reader can make changes of these, since it knows the session's directory.
  const { edits: _, ...call } = startCall(id, name, input);
  return call;
};

/** A reader of Pi's sessions, under `$PI_CODING_AGENT_DIR` or `~/.pi/agent`. */
export const pi: (options?: ReaderOptions) => Reader = defineJsonlReader({
  id: 'pi',
  name: 'Pi',
  aliases: ['picodingagent'],
  variable: 'PI_CODING_AGENT_DIR',
  roots,
  topFolders: ['sessions'],
  resume: resumeBy('pi', '--session'),
  // The end of `nextId`, which the example `todo` extension stores beside its list.
  planMarkers: ['xtId"'],
  locate,
  identify,
  decode,
  skim,
  spend,
  timeOf,
  createdAt,
  summary: summaryRules,
  describe,
  parts: partsBy({ meaning: (located, sequel) => partsOf(located, sequel) }),
});
