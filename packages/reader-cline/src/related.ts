// A session's own file does not say where it was compacted, which subagent a call launched, or what task it goes on from.
import type { AnyJournal } from '@turntail/core/json';
import { type Launch, type LaunchSearch, mayExist, type RelatedFacts, type RelatedSearch } from '@turntail/core/jsonl';
import { digest, type Scan } from '@turntail/core/provider';
import { type Facts, manifestOf } from './facts.ts';
import { compactionIn, fileAt, messagesIn, subagentsIn, taskUnder } from './locate.ts';
import { type ClineRecord, decode } from './records.ts';
import { taskOf } from './tools.ts';

/** A compaction that was saved this soon after a fork is part of the fork. */
const FORKING_MS = 1000;

/** Implements `related`. */
export async function related({ sidecars, factsOf }: RelatedSearch<Facts>): Promise<RelatedFacts<Facts>> {
  const { type, id, folder } = fileAt(sidecars.path);
  if (type !== 'session' || !id) return { facts: {} };
  const { fork, legacyTask } = manifestOf(sidecars).metadata ?? {};

  const subagents: Facts['subagents'] = [];
  for (const path of subagentsIn(folder, sidecars.folders)) {
    const { prompt, startedAt = 0 } = (await factsOf(path)) ?? {};
    if (prompt) subagents.push({ id: fileAt(path).id ?? '', task: digest(prompt.trim()), startedAt });
  }
  subagents.sort((a, b) => a.startedAt - b.startedAt);

  // A fork is given a copy of its source's compaction, which names the fork's own start as its place.
  const { compactedAfter, savedAt = '' } = (await factsOf(compactionIn(folder))) ?? {};
  const isInherited = Date.parse(savedAt) - Date.parse(fork?.forkedAt ?? '') < FORKING_MS;
  return {
    facts: { subagents, compactedAfter: isInherited ? undefined : compactedAfter },
    earlierFile: legacyTask ? taskOfSession(sidecars.roots, id) : undefined,
  };
}

/** The rows of the task that a session was made from. */
export const taskOfSession = (roots: readonly string[], id: string): string | undefined =>
  roots.map((root) => taskUnder(root, id)).find(mayExist);

/** The subagents that a response's calls launched, in the calls' order. Each is the next that started with its task. */
export function launchedBy(tasks: (string | undefined)[], at = 0, subagents: Facts['subagents'] = []) {
  const unclaimed = subagents.filter(({ startedAt }) => startedAt >= at);
  return tasks.map((task) => {
    const wanted = task && digest(task.trim());
    const index = unclaimed.findIndex((subagent) => subagent.task === wanted);
    return index < 0 ? undefined : unclaimed.splice(index, 1)[0]?.id;
  });
}

/** Implements `launch`: the last call with the subagent's task, before the subagent started. */
export async function launch(
  { facts, journal, open }: LaunchSearch<Facts, AnyJournal<ClineRecord>>,
  scan: Scan,
): Promise<Launch | undefined> {
  const parent = await open(messagesIn(fileAt(journal.path).folder));
  for await (const { record } of parent.backward(scan, {}, '"task"')) {
    const message = decode(record, scan);
    if (!message || 'kind' in message || (message.ts ?? 0) > (facts.startedAt ?? Infinity)) continue;
    for (const block of message.content) {
      if (block.type === 'tool_use' && facts.prompt && taskOf(block)?.trim() === facts.prompt.trim()) {
        return { parentCall: block.id };
      }
    }
  }
  return undefined;
}
