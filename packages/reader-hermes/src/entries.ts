import { type Block, isoTime, notice, type Part, type Scan, withLookback } from '@turntail/core/provider';
import { type Content, readContent, readText } from './content.ts';
import { DELEGATE, type Delegate, startWindow, withSubagents } from './delegation.ts';
import { isReview } from './injected.ts';
import { splitSteer, typedIn } from './prompts.ts';
import { isModelOnly, type MessageRow } from './records.ts';
import { callsOf, finishCall, refusalReasonIn } from './tools.ts';
import { turnMarkOf } from './turn-state.ts';

/** A row to show. Of a summary that was merged with a copy, only the summary counts. */
export type ShownRow = MessageRow & { carriesCopy: boolean };

/** A row with the subagents that its calls may have launched. */
type LinkedRow = ShownRow & { delegates?: Delegate[] };

/** How many results, and how much of their text, may wait for the row that made their calls. */
const MAX_RESULTS = 256;
const MAX_RESULT_TEXT = 16 * 1024 * 1024;
/** Older builds leave a model's reasoning at the start of its reply. */
const INLINE_REASONING = /^\s*<(think|REASONING_SCRATCHPAD)>(.*?)(?:<\/\1>\s*|$)/s;
/** What Hermes stores in the place of a response that stayed empty. */
const EMPTY_RESPONSE = '(empty)';

const sizeOf = ({ content = '', tool_calls = '' }: MessageRow): number => content.length + tool_calls.length;
const isPrompt = (row: MessageRow): boolean => row.role === 'user' && promptIn(row) !== undefined;
const timestampOf = ({ time }: MessageRow) => isoTime(time === undefined ? undefined : time * 1000);

/** What the rows mean. Both are newest first. `findDelegates` gives the subagents that started between two times. */
export async function* parts(
  rows: AsyncIterable<ShownRow>,
  scan: Scan,
  findDelegates: (from: number, to: number) => Promise<Delegate[]>,
): AsyncGenerator<Part> {
  /** The results met since the last message, oldest first. */
  let results: MessageRow[] = [];
  let resultText = 0;

  for await (const { record: row, previous, older } of withLookback(rows, sizeOf)) {
    scan.observe?.({ type: row.role });
    if (row.role === 'tool') {
      results.unshift(row);
      resultText += row.content?.length ?? 0;
      if (results.length < MAX_RESULTS && resultText < MAX_RESULT_TEXT) continue;
      yield* resultsOf(results, scan);
    } else if (row.role === 'user' || row.role === 'assistant') {
      const endsTurn = await turnMarkOf(row, older(), isPrompt);
      const mayDelegate = scan.wants !== 'text' && row.tool_calls?.includes(DELEGATE);
      const delegates = mayDelegate && row.time ? await findDelegates(...startWindow(row.time, results)) : undefined;
      for (const part of messageOf({ ...row, delegates }, previous, results, scan)) {
        yield 'role' in part && part.role === 'response' ? { ...part, endsTurn } : part;
      }
      yield { at: row.id };
    } else continue;
    [results, resultText] = [[], 0];
  }
}

/** The prompt that a row holds, if it holds one. */
export function promptIn(row: MessageRow, { text, images, omitted }: Content = readContent(row)) {
  const typed = row.role === 'user' && !isModelOnly(row) ? typedIn(text, row.kind) : undefined;
  return typed !== undefined && (typed.trim() || images || omitted) ? { text: typed, images, omitted } : undefined;
}

function* messageOf(
  row: LinkedRow,
  earlier: MessageRow | undefined,
  results: MessageRow[],
  scan: Scan,
): Iterable<Part> {
  const [id, timestamp, content] = [String(row.id), timestampOf(row), readContent(row, scan)];
  const answersReview = earlier?.role === 'user' && isReview(earlier.content ?? '');
  const ending = endingIn(row, content);

  if (row.role === 'user' || row.carriesCopy) {
    yield* resultsOf(results, scan);
    const prompt = row.carriesCopy ? undefined : promptIn(row, content);
    if (prompt) yield { id, role: 'user', timestamp, ...prompt };
  } else if (ending) {
    yield* resultsOf(results, scan);
    yield notice(ending, id, timestamp);
  } else if (!answersReview && !isModelOnly(row)) {
    yield* responseOf(row, content, results, scan);
  }
  if (content.isSummary) yield notice('compaction', `${id}:summary`, timestamp);
}

/** How a request ended, if an assistant's row is Hermes's own marker for that rather than a reply. */
function endingIn({ tool_calls, finishReason }: MessageRow, { text }: Content): 'interrupted' | 'error' | undefined {
  if (tool_calls) return undefined;
  if (text === EMPTY_RESPONSE) return 'error';
  return finishReason === undefined && text.startsWith('Operation interrupted') ? 'interrupted' : undefined;
}

function* responseOf(row: LinkedRow, { text, omitted }: Content, results: MessageRow[], scan: Scan): Iterable<Part> {
  const { calls, hasIds, isMalformed } = callsOf(row);
  if (isMalformed) scan.note('malformed_record');
  yield* resultsOf(
    results.map((result, index) => (hasIds && result.callId ? result : { ...result, callId: calls[index]?.id })),
    scan,
  );

  const [inline = '', , thought] = INLINE_REASONING.exec(text) ?? [];
  const blocks: Block[] = [
    { reasoning: row.reasoning ?? thought ?? '' },
    { text: text.slice(inline.length) },
    ...(row.delegates ? withSubagents(calls, row.delegates) : calls).map((call) => ({ call })),
  ];
  yield { role: 'response', id: String(row.id), timestamp: timestampOf(row), blocks, omitted };
}

/** Results, with what the person typed while a call ran or as they refused it. */
function* resultsOf(rows: MessageRow[], scan: Scan): Iterable<Part> {
  for (const row of rows.toReversed()) {
    if (row.callId === undefined) continue;
    const { text, ...attached } = readText(isModelOnly(row) ? '' : (row.content ?? ''), scan);
    const { result, steer } = splitSteer(text);
    const reason = refusalReasonIn(result);
    yield {
      role: 'result',
      call: row.callId,
      bytes: row.content?.length ?? 0,
      finish: (call) => finishCall(call, result, attached),
    };
    if (steer) yield { id: `${row.id}:steer`, role: 'user', timestamp: timestampOf(row), text: steer };
    if (reason) yield { id: `${row.id}:feedback`, role: 'user', timestamp: timestampOf(row), text: reason };
  }
}
