// How Oh My Pi differs from Pi, of which it is a fork. Its tools are in oh-my-pi-tools.ts.
import { basename, dirname, join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader, type Located } from '@turntail/core/jsonl';
import { notice, type Part, type Place, type Scan } from '@turntail/core/provider';
import { flag, loose, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { partsBy, partsOf } from './entries.ts';
import { describe, type Facts, summaryRules } from './facts.ts';
import { identify as identifySession, locate, sessionFolders } from './locate.ts';
import { Details, subagentId, toolsOf } from './oh-my-pi-tools.ts';
import { Content, decode as decodeCommon, type PiRecord } from './records.ts';
import { skim } from './skim.ts';

const Extras = z.object({
  title: text,
  updatedAt: text,
  attribution: text,
  content: loose(Content),
  details: loose(z.object({ prompt: text, name: text, args: text })),
  message: loose(z.object({ attribution: text, synthetic: flag, details: loose(Details) })),
});

interface OmpRecord extends PiRecord {
  details?: Details;
  /** On a user message that the agent wrote. In a subagent's session, that is the task. */
  isAgents?: boolean;
}

function decode(value: object, scan: Scan): OmpRecord | undefined {
  const record = decodeCommon(value, scan);
  if (!record) return undefined;
  const { title, updatedAt, attribution, content, details, message } = Extras.parse(value);
  if (record.type === 'custom_message' && attribution !== 'agent') {
    // A skill's `content` is its body, which the person never saw.
    const skill = details?.prompt ?? (details?.name && `/skill:${details.name} ${details.args ?? ''}`.trimEnd());
    const typed = record.customType === 'skill-prompt' ? skill : record.customType === 'collab-prompt' && content;
    return typed ? { ...record, message: { role: 'user', content: typed } } : record;
  }
  if (record.message?.role !== 'user') {
    return { ...record, name: title, timestamp: record.timestamp ?? updatedAt, details: message?.details };
  }
  return message?.synthetic
    ? { ...record, message: undefined }
    : { ...record, isAgents: message?.attribution === 'agent' };
}

function meaning(located: Located<OmpRecord>, path: string): Part[] {
  const { type, id, timestamp, isAgents, details } = located.record;
  if (type === 'reset_boundary' && id) return [notice('clear', id, timestamp)];
  if (isAgents && !identify(path).parent) return [];
  return partsOf(located, toolsOf(details, path));
}

/** A subagent's file lies in a folder that is named like its parent's file. */
function identify(path: string): { id?: string; parent?: string } {
  const parent = identifySession(`${dirname(path)}.jsonl`).id;
  return parent ? { id: subagentId(parent, basename(path, '.jsonl')), parent } : identifySession(path);
}

function roots({ home, env }: Place): string[] {
  const profile = env.OMP_PROFILE || env.PI_PROFILE;
  const within = profile && profile !== 'default' ? join('profiles', profile) : '';
  const agent = env.PI_CODING_AGENT_DIR || join(home, env.PI_CONFIG_DIR || '.omp', within, 'agent');
  const data = !env.PI_CODING_AGENT_DIR && env.XDG_DATA_HOME && join(env.XDG_DATA_HOME, 'omp', within, 'sessions');
  return [...(data ? [data] : []), ...sessionFolders(home, agent, env.PI_CODING_AGENT_SESSION_DIR)];
}

/** A reader of Oh My Pi's sessions, under `$PI_CODING_AGENT_DIR` or `~/.omp/agent`. */
export const ohMyPi: (options?: ReaderOptions) => Reader = defineJsonlReader<OmpRecord, Facts & { namedAt: string }>({
  id: 'omp',
  name: 'Oh My Pi',
  aliases: ['ohmypi'],
  variable: 'PI_CODING_AGENT_DIR',
  topFolders: ['sessions'],
  roots,
  *locate(root, { id, subagents }, folders) {
    // A project's folder is named relative to home, so its name rules out no directory.
    for (const path of locate(root, { id: id?.split(':')[0] }, folders)) {
      yield path;
      const folder = path.slice(0, -'.jsonl'.length);
      for (const { name } of subagents ? folders(folder) : []) if (name.endsWith('.jsonl')) yield join(folder, name);
    }
  },
  identify,
  decode,
  skim,
  summary: {
    // A rename overwrites the slot on line 1 and appends a record. A feed sees only the append.
    markers: ['"title_change"'],
    enough: summaryRules.enough,
    add(facts, located) {
      const { type, name, timestamp = '', isAgents } = located.record;
      if (!isAgents) summaryRules.add(facts, located);
      // The header's title goes stale, so it serves only in old files, which have no slot.
      if (type === 'session') facts.name ??= name;
      const isRename = type === 'title' || (type === 'title_change' && timestamp >= (facts.namedAt ?? ''));
      if (isRename) [facts.name, facts.namedAt] = [name, timestamp];
    },
  },
  describe(facts, { path }) {
    // A subagent has no prompt of the person's, so it goes by its name.
    return describe(identify(path).parent ? { ...facts, author: 'omp', prompt: basename(path, '.jsonl') } : facts);
  },
  parts: partsBy(meaning),
});
