// What a listing shows: a session's manifest or a task's row in the history, and the first prompt.
import type { AnyJournal, Located, Sidecars, Summary } from '@turntail/core/json';
import { flag, loose, number, reading, text } from '@turntail/fields';
import * as z from 'zod/mini';
import { promptText, typedText } from './injected.ts';
import { fileAt, historyOf, manifestIn } from './locate.ts';
import type { ClineRecord } from './records.ts';

/** The history holds every task's first prompt in full. */
const HISTORY_BYTES = 64 * 1024 * 1024;
/** A manifest holds the first prompt, and a line for each checkpoint. */
export const MANIFEST_BYTES = 4 * 1024 * 1024;

/** A listing reads no more of a file than this, which one long prompt can fill. */
export const HEAD_BYTES = 1024 * 1024;

/** What the ends of a file say, and what the files around it do. */
export interface Facts {
  /** The id in a session's own document. */
  id: string;
  hasRecords: boolean;
  startedAt: number;
  prompt: string;
  /** The id of the last message that a compaction summed up. */
  compactedAfter: string;
  /** When the file was last saved. */
  savedAt: string;
  /** A session's subagents, oldest first. */
  subagents: { id: string; task: string; startedAt: number }[];
}

const Header = z.object({ sessionId: text, updated_at: text, source_last_message_key: text });
const Manifest = z.object({
  cwd: text,
  started_at: text,
  metadata: loose(
    z.object({
      title: text,
      legacyTask: flag,
      git: loose(z.object({ branch: text })),
      fork: loose(z.object({ forkedFromSessionId: text, forkedAt: text })),
    }),
  ),
});
const History = z.array(
  loose(z.object({ id: z.string(), ts: number, task: text, cwdOnTaskInitialization: text, modelId: text })),
);

/** Implements `header`. A compaction's file has the shape of a session's. */
export function header(fields: object): Partial<Facts> {
  const { sessionId, updated_at: savedAt, source_last_message_key: key } = Header.safeParse(fields).data ?? {};
  return { id: sessionId, savedAt, compactedAfter: key?.replace(/^id:/, '') };
}

/** Implements `summary`. */
export const summary = {
  add(facts: Partial<Facts>, { record }: Located<ClineRecord>): void {
    facts.hasRecords = true;
    facts.startedAt ??= record.ts;
    // A task's first row is its prompt, which older releases store as `text`.
    const prompt = 'kind' in record ? (record.text ?? '') : promptText(record);
    if (prompt || 'kind' in record) facts.prompt = prompt;
  },
  enough: (facts: Partial<Facts>): boolean => facts.prompt !== undefined,
};

/** The manifest of the session that a file belongs to. */
export const manifestOf = ({ path, read }: Sidecars): z.infer<typeof Manifest> =>
  read(manifestIn(fileAt(path).folder), reading(Manifest), { maxBytes: MANIFEST_BYTES }) ?? {};

/** The history's row for the task that a file belongs to. */
export function historyRowOf({ path, read, shared }: Sidecars): z.infer<typeof History>[number] {
  const { id, folder } = fileAt(path);
  const history = historyOf(folder);
  const rows = () => read(history, reading(History), { maxBytes: HISTORY_BYTES });
  return shared(history, () => new Map(rows()?.map((row) => [row?.id, row]))).get(id);
}

/** Implements `describe`. */
export function describe(
  facts: Partial<Facts>,
  sidecars: Sidecars,
  journal: AnyJournal<ClineRecord>,
): Summary | undefined {
  const { type, id } = fileAt(journal.path);
  if (!id && !facts.id) return undefined;
  const unlisted = !facts.hasRecords && journal.stats.size < HEAD_BYTES;
  const common = { id: facts.id, title: facts.prompt, createdAt: facts.startedAt, unlisted };
  if (type === 'task') {
    const row = historyRowOf(sidecars);
    return { ...common, title: row?.task ?? facts.prompt, cwd: row?.cwdOnTaskInitialization, updatedAt: row?.ts };
  }
  const { cwd, started_at: createdAt = facts.startedAt, metadata = {} } = manifestOf(sidecars);
  if (type === 'subagent') return { ...common, cwd };
  const title = typedText(metadata.title ?? '') || (metadata.legacyTask ? undefined : facts.prompt);
  const git = metadata.git?.branch ? metadata.git : undefined;
  return { ...common, cwd, title, createdAt, git, forkedFrom: metadata.fork?.forkedFromSessionId };
}
