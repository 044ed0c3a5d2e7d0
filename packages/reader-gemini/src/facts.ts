// What a listing shows of a session.
import { basename, dirname, join } from 'node:path';
import type { FileSummaryRules, Sidecars, Summary } from '@turntail/core/jsonl';
import { isFolderOf, titleSource } from '@turntail/core/provider';
import { reading } from '@turntail/fields';
import * as z from 'zod/mini';
import { identify, isHashed, PROJECT_ROOT, projectOf } from './locate.ts';
import { actOf } from './prompts.ts';
import { type GeminiRecord, Header } from './records.ts';

const Projects = z.object({ projects: z.record(z.string(), z.unknown()) });

/** What the head and the tail of a session say. */
export interface Facts extends z.infer<typeof Header> {
  /** It has a message, so it is Gemini CLI's even if its header is damaged. */
  hasMessage: true;
  hasReply: true;
  prompt: string;
}

/** The facts beside a document's messages. */
export const documentFacts = (fields: object): Partial<Facts> | undefined => Header.safeParse(fields).data;

/** The next run in a project appends a title. The session may be resumed after that, so the whole file is searched. */
export const summaryRules: FileSummaryRules<GeminiRecord, Facts> = {
  markers: ['$set":{"summary"'],
  searchesWholeFile: true,
  enough: (facts) => facts.prompt !== undefined,
  add(facts, { record }) {
    if (record.type === 'header') Object.assign(facts, record);
    if (record.type === 'set') facts.summary = record.summary ?? facts.summary;
    if (record.type === 'gemini') facts.hasReply = true;
    if (record.type !== 'user') return;
    facts.hasMessage = true;
    const act = actOf(record);
    if (act.kind === 'prompt') facts.prompt ??= titleSource(act.text);
  },
};

/** The time of a prompt, or of a response's last result. */
export function timeOf(record: GeminiRecord): string | undefined {
  if (record.type === 'gemini') return record.toolCalls?.at(-1)?.timestamp ?? record.timestamp;
  return record.type === 'user' && actOf(record).kind !== 'context' ? record.timestamp : undefined;
}

/** The session that a file's facts show. */
export function describe(facts: Partial<Facts>, sidecars: Sidecars): Summary | undefined {
  const { sessionId, startTime, lastUpdated, kind, summary, prompt, hasMessage, hasReply } = facts;
  if (sessionId === undefined && !hasMessage) return undefined;
  const project = projectOf(sidecars.path);
  const isSubagent = kind === 'subagent';
  return {
    id: sessionId,
    cwd: directoryOf(project, sidecars),
    folder: isHashed(project) ? basename(project) : undefined,
    createdAt: startTime,
    // A log's header is never written again.
    updatedAt: sidecars.path.endsWith('.json') ? lastUpdated : undefined,
    // A subagent's summary is its report.
    title: (isSubagent ? undefined : summary) || prompt,
    // The file is made at start-up. A subagent's file that lies among the sessions has nothing to name its parent.
    unlisted: (prompt === undefined && !hasReply) || (isSubagent && !identify(sidecars.path).parent),
  };
}

/** The directory in a project's marker. A file in UTF-16 reads as text with NULs. */
const markedDirectory = (text: unknown) => /^[^\0]+$/.exec(String(text).trim())?.[0];

/** No session records its directory. A hashed folder does not either, so the known projects are tried. */
function directoryOf(project: string, { shared, read }: Sidecars): string | undefined {
  const marker = join(project, PROJECT_ROOT);
  const marked = shared(marker, () => read(marker, markedDirectory, { parse: String }));
  if (marked) return marked;
  const registry = join(dirname(dirname(project)), 'projects.json');
  const known = shared(registry, () => Object.entries(read(registry, reading(Projects))?.projects ?? {}));
  const name = basename(project);
  return known.find(([cwd, folder]) => (isHashed(project) ? isFolderOf(name, cwd) : folder === name))?.[0];
}
