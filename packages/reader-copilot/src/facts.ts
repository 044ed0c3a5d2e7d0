// What a listing shows of a session.
import type { FileSummaryRules, Sidecars, Summary } from '@turntail/core/jsonl';
import { titleSource } from '@turntail/core/provider';
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { injected } from './injected.ts';
import { workspaceOf } from './layout.ts';
import { typedIn } from './prompts.ts';
import { type CopilotRecord, DocumentHeader, type Item, isEvent, workspaceIn } from './records.ts';

/** Only this wording names the session that a fork was made from. Its id comes after its name, and before the fork's own. */
const FORKED_FROM = 'Forked from ';
const UUIDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** What a session's records say. */
export interface Facts {
  /** It has an event or an item, so it is Copilot's even if its first line is damaged. */
  hasRecord: true;
  sessionId: string;
  startTime: string;
  context: { cwd?: string; branch?: string; headCommit?: string };
  prompt: string;
  forkedFrom: string;
}

/** The facts beside a document's `timeline`. */
export const documentFacts = (fields: object): Partial<Facts> | undefined => DocumentHeader.safeParse(fields).data;

/** The session that was forked gets a notice of the same type, in other words. */
const startsFork = ({ infoType, message = '' }: { infoType?: string; message?: string }): boolean =>
  infoType === 'fork' && message.startsWith(FORKED_FROM);

/** A fork is noted once, after all that it copied, so the whole file is searched. */
export const summaryRules: FileSummaryRules<CopilotRecord, Facts> = {
  markers: ['Forked from ', '.context_changed"', '.resume"'],
  searchesWholeFile: true,
  enough: (facts) => facts.prompt !== undefined,
  add(facts, { record }) {
    facts.hasRecord = true;
    if (record.type === 'session.start') {
      facts.sessionId = record.data.sessionId;
      facts.startTime = record.data.startTime;
    }
    if (record.type === 'session.start' || record.type === 'session.resume') {
      facts.context = record.data.context ?? facts.context;
    }
    if (record.type === 'session.context_changed') facts.context = record.data;
    if (record.type === 'session.info' && startsFork(record.data)) {
      facts.forkedFrom =
        record.data.message?.match(UUIDS)?.findLast((id) => id !== facts.sessionId) ?? facts.forkedFrom;
    }
    const prompt = facts.prompt === undefined ? promptIn(record) : undefined;
    if (prompt !== undefined) facts.prompt = titleSource(prompt);
  },
};

function promptIn(record: CopilotRecord): string | undefined {
  const typed = (item: Item | undefined) => (item?.type === 'user' ? injected.remove(item.text ?? '') : undefined);
  if (record.type === 'item') return typed(record.item) || undefined;
  if (record.type === 'user.message') return typedIn(record);
  return record.type === 'session.import_legacy'
    ? record.data.legacySession.timeline.map(typed).find(Boolean)
    : undefined;
}

/** The time of a prompt, a response or a result, a subagent's too, or of the fork that made the session. */
export function timeOf(record: CopilotRecord): string | undefined {
  if (record.type === 'item') return record.item.timestamp;
  if (record.type === 'session.info' && startsFork(record.data)) return record.timestamp;
  return isEvent(record) && /^(?:user|assistant|tool)\./.test(record.type) ? record.timestamp : undefined;
}

/** The session that a file's facts show. No event records a title, so that comes from the file beside it. */
export function describe(facts: Partial<Facts>, { path, read }: Sidecars): Summary | undefined {
  const { hasRecord, sessionId, startTime, context, prompt, forkedFrom } = facts;
  if (!hasRecord && sessionId === undefined) return undefined;
  const sidecar = workspaceOf(path);
  const workspace = sidecar ? read(sidecar, workspaceIn, { parse: parseYaml }) : undefined;
  const [branch, commit] = [context?.branch ?? workspace?.branch, context?.headCommit];
  return {
    id: sessionId,
    cwd: workspace?.cwd ?? context?.cwd,
    createdAt: startTime,
    title: workspace?.name || workspace?.summary || prompt,
    git: branch || commit ? { branch, commit } : undefined,
    forkedFrom,
  };
}

/** A session is still listed if this file is damaged, since its events have the directory and a prompt. */
/** With this schema, a title such as `2026` or `no` stays text. */
const parseYaml = (yaml: string): unknown => load(yaml, { schema: FAILSAFE_SCHEMA });
