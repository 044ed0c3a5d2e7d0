// Nothing in a rollout says which records belong to one response, so they are told apart by what lies between them.
import { mergeCommand } from './commands.ts';
import type { Images } from './content.ts';
import type { Row } from './history.ts';
import type { CodexRecord } from './records.ts';

/** The records of one prompt or one response, oldest first. */
export type Group = [Row, ...Row[]];

const MAX_ROWS = 4096;

/** Records that are written only after a response is over. An ending is not one: a command can end while the model writes. */
const AFTER_RESPONSE = new Set<CodexRecord['type']>(['output', 'usage', 'notice', 'end']);
const PROMPTS = new Set<CodexRecord['type']>(['prompt', 'goal', 'review']);
const IGNORED = new Set<CodexRecord['type']>(['header', 'context', 'report']);

/**
 * Groups records that come newest first. A group is a prompt, or the blocks of one response with all that follows them
 * up to the next: outputs, endings, usage and notices.
 */
export async function* groupsOf(rows: AsyncIterable<Row>, maxBytes: number): AsyncGenerator<Group> {
  let group: Row[] = [];
  let bytes = 0;
  let hasBlock = false;
  /** A prompt is held until the record before it is read, since that may have its images or be the command which caused it. */
  let prompt: Row | undefined;

  function* close(): Generator<Group> {
    const [first, ...rest] = group.reverse();
    group = [];
    bytes = 0;
    hasBlock = false;
    if (first) yield [first, ...rest];
  }

  for await (const row of rows) {
    const { record } = row;
    const { type } = record;
    if (IGNORED.has(type) || (type === 'goal' && !record.isCommand)) continue;
    if (type === 'images') {
      prompt &&= withImages(prompt, record.images);
      continue;
    }
    const oldest = group.at(-1);
    if (type === 'block' && record.isFindings && hasBlock && oldest) {
      // A message repeats the findings. The group starts at them, so that a walk which resumes below it skips them too.
      group[group.length - 1] = { ...oldest, at: row.at };
      continue;
    }
    if (prompt) {
      if (type === 'start') continue;
      const merged = mergeCommand(row, prompt);
      yield [merged ?? prompt];
      prompt = undefined;
      if (merged) continue;
    }

    const isBetweenResponses = PROMPTS.has(type) || type === 'start';
    const isFull = group.length >= MAX_ROWS || bytes > maxBytes;
    if (isBetweenResponses || isFull || (hasBlock && AFTER_RESPONSE.has(type))) yield* close();
    if (PROMPTS.has(type)) prompt = row;
    if (isBetweenResponses) continue;
    group.push(row);
    bytes += row.bytes;
    hasBlock ||= type === 'block';
  }
  if (prompt) yield [prompt];
  yield* close();
}

/** A prompt with the images that its event only names. The model's copy lacks a file that Codex could not read. */
function withImages(prompt: Row, copied: Images): Row {
  const { record } = prompt;
  if (record.type !== 'prompt' || record.images.every(Boolean)) return prompt;
  return { ...prompt, record: { ...record, images: record.images.map((_, index) => copied[index]) } };
}
