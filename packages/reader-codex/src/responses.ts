// Nothing in a rollout says which records belong to one response, so they are told apart by what lies between them.
import type { Row } from './history.ts';

const MOST_ROWS = 4096;

/** What can only be written once the response before it is over. A command can end while the model is still writing. */
const CLOSERS = new Set<Row['record']['type']>(['output', 'usage', 'notice', 'end']);

/**
 * Groups records that come newest first. A group is a prompt, or the blocks of one response with all that follows them
 * up to the next: outputs, endings, usage and notices. Within a group the oldest comes first.
 */
export async function* groupsOf(rows: AsyncIterable<Row>, mostBytes: number): AsyncGenerator<[Row, ...Row[]]> {
  let group: Row[] = [];
  let bytes = 0;
  let hasBlock = false;

  function* close(): Generator<[Row, ...Row[]]> {
    const [first, ...rest] = group.reverse();
    [group, bytes, hasBlock] = [[], 0, false];
    if (first) yield [first, ...rest];
  }

  for await (const row of rows) {
    const { type } = row.record;
    if (type === 'header' || type === 'context') continue;
    const isBetween = type === 'prompt' || type === 'start';
    if (isBetween || (hasBlock && CLOSERS.has(type)) || group.length >= MOST_ROWS || bytes > mostBytes) yield* close();
    if (type === 'prompt') yield [row];
    if (isBetween) continue;
    group.push(row);
    bytes += row.bytes;
    hasBlock ||= type === 'block';
  }
  yield* close();
}
