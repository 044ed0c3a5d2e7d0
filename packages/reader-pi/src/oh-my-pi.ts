// How Oh My Pi differs from Pi, of which it is a fork. The files whose names start like this one's have the details.
import { basename } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader, type Located } from '@turntail/core/jsonl';
import { notice, type Settings } from '@turntail/core/provider';
import { partsBy, partsOf, type RecordPart } from './entries.ts';
import { describe, type Facts, summaryRules, timeOf } from './facts.ts';
import { createdAt, resumeBy } from './locate.ts';
import { BLOBS, identify, locate, roots } from './oh-my-pi-locate.ts';
import { decode, type OmpRecord } from './oh-my-pi-records.ts';
import { toolsOf } from './oh-my-pi-tools.ts';
import { skim } from './skim.ts';
import { ohMyPiSpend } from './spend.ts';
import type { Sequel } from './turn-state.ts';

function meaning(located: Located<OmpRecord>, sequel: Sequel, path: string, settings: Settings): RecordPart[] {
  const { type, id, timestamp, isAgents, details } = located.record;
  if (type === 'reset_boundary' && id) return [notice('clear', id, timestamp)];
  if (isAgents && !identify(path).parent) return [];
  return partsOf(located, sequel, toolsOf({ details, path, settings, wasStopped: sequel.wasStopped }));
}

/** A reader of Oh My Pi's sessions, under `$PI_CODING_AGENT_DIR` or `~/.omp/agent`. */
export const ohMyPi: (options?: ReaderOptions) => Reader = defineJsonlReader<
  OmpRecord,
  Facts & { namedAt: string; agent: string }
>({
  id: 'omp',
  name: 'Oh My Pi',
  aliases: ['ohmypi'],
  variable: 'PI_CODING_AGENT_DIR',
  topFolders: ['sessions', BLOBS],
  resume: resumeBy('omp', '--resume'),
  planMarkers: ['"phases"'],
  roots,
  locate,
  identify,
  decode,
  skim,
  spend: ohMyPiSpend,
  timeOf,
  createdAt,
  summary: {
    // A rename overwrites the slot on line 1 and appends a record. A feed sees only the append.
    markers: ['"title_change"'],
    enough: summaryRules.enough,
    add(facts, located) {
      const { type, name, timestamp = '', isAgents, agent } = located.record;
      facts.agent ??= agent;
      if (!isAgents) summaryRules.add(facts, located);
      // The header's title goes stale, so it serves only in old files, which have no slot.
      if (type === 'session') facts.name ??= name;
      const isRename = type === 'title' || (type === 'title_change' && timestamp >= (facts.namedAt ?? ''));
      if (isRename) [facts.name, facts.namedAt] = [name, timestamp];
    },
  },
  describe(facts, { path }) {
    if (!identify(path).parent) return describe(facts);
    // A subagent has no prompt of the person's, so it goes by its name. Its header names its parent as a fork's would.
    const summary = describe({ ...facts, author: 'omp', prompt: basename(path, '.jsonl') });
    return summary && { ...summary, agent: facts.agent, forkedFrom: undefined };
  },
  parts: partsBy({ meaning }),
});
