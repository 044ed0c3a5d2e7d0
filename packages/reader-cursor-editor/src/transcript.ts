// The queries of one chat.
import { type Description, quietScan, type Scan } from '@turntail/core/provider';
import type { SessionQueries, SessionSource } from '@turntail/sqlite';
import { bubblesBelow, stampsOf } from './branch.ts';
import { partsOf } from './entries.ts';
import { isInjected } from './injected.ts';
import { PERSON } from './records.ts';
import { type Chat, currentPlan, find } from './sessions.ts';
import { requestsOf } from './spend.ts';
import { callOf } from './tools.ts';
import { placeOf } from './workspaces.ts';

/** How many of a chat's first bubbles are searched for a prompt, and how many of its parent's last for its launch. */
const PROMPT_REACH = 4;
const LAUNCH_REACH = 512;

/** Implements `open`. The editor's other state shares the file, and no counter shows that a commit was for this chat. */
export function open(source: SessionSource<Chat>): SessionQueries<Chat> {
  const { id, database } = source;
  return {
    stamps: (snapshot, floor, ceiling) => stampsOf(snapshot, source.session(snapshot), floor, ceiling),
    watermark: (snapshot) => source.session(snapshot).length - 1,
    plan: (snapshot) => currentPlan(snapshot, id),
    async *parts(scan, from) {
      const chat = await database.read(scan, source.session);
      yield* partsOf(bubblesBelow(database, chat, from.at, scan), chat, from);
    },
    async *spend(scan) {
      yield* requestsOf(bubblesBelow(database, await database.read(scan, source.session), Infinity, scan));
    },
  };
}

/** Implements `describe`. */
export async function describe(chat: Chat, source: SessionSource<Chat>, scan: Scan): Promise<Description> {
  const quiet = quietScan(scan);
  return {
    ...chat,
    ...(chat.cwd ? undefined : await placeOf(chat, source, quiet)),
    title: chat.title ?? (await firstPrompt(chat, source, quiet)),
    parentCall: await launchOf(chat, source, quiet),
  };
}

async function firstPrompt(chat: Chat, { database }: SessionSource<Chat>, scan: Scan): Promise<string | undefined> {
  let prompt: string | undefined;
  for await (const { bubble } of bubblesBelow(database, chat, PROMPT_REACH, scan)) {
    if (bubble.type === PERSON && !isInjected(bubble)) prompt = bubble.text || prompt;
  }
  return prompt;
}

async function launchOf(
  { id, parent }: Chat,
  { database }: SessionSource<Chat>,
  scan: Scan,
): Promise<string | undefined> {
  const launcher = parent && (await database.read(scan, (snapshot) => find(snapshot, parent)));
  if (!launcher) return undefined;
  for await (const { at, id: bubbleId, bubble } of bubblesBelow(database, launcher, Infinity, scan)) {
    const call = bubble.toolFormerData && callOf(bubble.toolFormerData, bubbleId);
    if (call?.subagent === id) return call.id;
    if (launcher.length - at >= LAUNCH_REACH) break;
  }
  return undefined;
}
