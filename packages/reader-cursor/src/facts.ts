import { basename, join } from 'node:path';
import type { FileSummaryRules, Folders, Sidecars, Summary } from '@turntail/core/jsonl';
import { titleSource } from '@turntail/core/provider';
import { identify, projectOf } from './locate.ts';
import { CLOSING, readPrompt } from './prompts.ts';
import { type CursorRecord, type Message, metaIn, workspaceIn } from './records.ts';
import { roleOf, toMessage } from './text-layout.ts';

/** What the head of a transcript says. */
interface Facts {
  /** One of its records is Cursor's. */
  isKnown: true;
  prompt: string;
  promptedAt: string;
  /** In the text layout, the lines so far of a user message. */
  lines: string[];
}

/** A transcript holds no title, so only its head is read, as far as the first prompt. */
export const summaryRules: FileSummaryRules<CursorRecord, Facts> = {
  enough: (facts) => facts.prompt !== undefined,
  add(facts, { record }) {
    if (record.type === 'line') return addLine(facts, record.line);
    facts.isKnown = true;
    if (record.type === 'user') addMessage(facts, record);
  },
};

function addMessage(facts: Partial<Facts>, { content }: Message): void {
  const prompt = readPrompt(content);
  facts.promptedAt ??= prompt?.timestamp;
  facts.prompt ??= titleSource(prompt?.text ?? '') || undefined;
}

function addLine(facts: Partial<Facts>, line: string): void {
  const role = roleOf(line);
  if (role) [facts.isKnown, facts.lines] = [true, role === 'user' ? [] : undefined];
  else facts.lines?.push(line);
  if (facts.lines && line.includes(CLOSING)) addMessage(facts, toMessage('user', facts.lines));
}

/** The session that a file's facts show. The project's folder name loses too much to give the directory. */
export function describe(facts: Partial<Facts>, sidecars: Sidecars): Summary | undefined {
  if (!facts.isKnown) return undefined;
  const { path, read } = sidecars;
  const { id, parent } = identify(path);
  const project = projectOf(path);
  const meta = findMeta(parent ?? id, sidecars);
  const own = parent ? undefined : meta;
  return {
    cwd: meta?.cwd || (project && read(join(project, '.workspace-trusted'), workspaceIn)),
    folder: project && basename(project),
    title: own?.title || facts.prompt,
    createdAt: own?.createdAtMs ?? facts.promptedAt,
    // The command line knows only its own sessions, and not the editor's.
    canResume: own !== undefined,
  };
}

/** Where the files of some sessions were last found. Finding one lists every directory's folder, and a feed asks at each write. */
const lastFound = new Map<string, string>();
const MAX_LAST_FOUND = 1000;

/** The command line files a session under a hash of its directory, which is not known yet. */
function findMeta(id: string, { roots, folders, read, shared }: Sidecars): ReturnType<typeof metaIn> {
  for (const chats of roots.map((root) => join(root, 'chats'))) {
    const key = join(chats, id);
    const known = lastFound.get(key);
    const unmoved = known && read(known, metaIn);
    if (unmoved) return unmoved;
    for (const hash of shared(chats, () => hashesBySession(chats, folders)).get(id) ?? []) {
      const path = join(chats, hash, id, 'meta.json');
      const meta = read(path, metaIn);
      if (!meta) continue;
      if (lastFound.size === MAX_LAST_FOUND) lastFound.clear();
      lastFound.set(key, path);
      return meta;
    }
  }
  return undefined;
}

function hashesBySession(chats: string, folders: Folders): Map<string, string[]> {
  const hashes = new Map<string, string[]>();
  for (const { name: hash } of folders(chats)) {
    for (const { name: id } of folders(join(chats, hash))) hashes.set(id, [...(hashes.get(id) ?? []), hash]);
  }
  return hashes;
}
