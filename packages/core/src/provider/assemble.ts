// Most agents store a response, and the results of its calls, as separate records. Read backwards, a result
// comes before its call, and a response's last block before its first. This puts them together.
import type { NoticeEntry, Omission } from '../model/entry.ts';
import type { Usage } from '../model/usage.ts';
import type { Settings } from './contract.ts';
import type { Draft, DraftCall, DraftPrompt } from './draft.ts';
import type { Scan } from './scan.ts';
import type { Position, Step } from './transcript.ts';

/** What one record means. A position says that a walk resumed there yields exactly the parts that follow. */
export type Part = DraftPrompt | NoticeEntry | ResponsePart | ResultPart | Position;

/** A model's response, or some consecutive blocks of one. */
export interface ResponsePart extends Pick<Draft, 'id' | 'timestamp' | 'omitted' | 'endsTurn'> {
  role: 'response';
  /** Shared by the parts of a response that is spread over records. The entry takes its id from the oldest. */
  key?: string;
  /** In the order written. Calls are `pending` until a result says otherwise. */
  blocks: Block[];
  model?: string;
  /** The whole response's. Of several, the one with the most output counts. */
  usage?: Usage;
  /** How many tokens the model can take in, where the store has it. */
  contextWindow?: number;
}

/** One piece of a response. Reasoning is dropped here unless the host asked for it. */
export type Block = { text: string } | { reasoning: string } | { call: DraftCall };

/** How a call ended. */
export interface ResultPart {
  role: 'result';
  /** The id of the call. It goes to the nearest earlier one, since ids can repeat. */
  call: string;
  /** About how much memory it holds on to. */
  bytes: number;
  /** The call, completed. */
  finish(call: DraftCall): DraftCall;
}

/** A result whose call has not come up after this many responses has none. */
const RESULT_REACH = 8;
const MAX_RESULTS = 4096;

/** Turns a provider's parts into entries, and passes on the positions at which nothing is half assembled. */
export async function* assemble(
  parts: AsyncIterable<Part>,
  { bounds, reasoning }: Pick<Settings, 'bounds' | 'reasoning'>,
  scan: Scan,
  /** Whether the walk starts at a position rather than at the end of the session. */
  resumed: boolean,
): AsyncGenerator<Step> {
  const results = holdResults(scan, 2 * bounds.recordBytes);
  /** Whether a prompt or response follows, which shows that a call with no result will never get one. */
  let followed = resumed;
  let open: ResponsePart | undefined;
  /** The position just below the open response. It is passed on if no older part of that response turns up. */
  let boundary: Position | undefined;

  function close(response: ResponsePart): Step[] {
    // In a damaged file a result can precede its call. A walk resumed at the boundary would then meet that result with
    // no call, so the boundary is not passed on.
    const held = results.size;
    if (held > 0) response.blocks = response.blocks.map(results.join);
    const position = results.size === held ? boundary : undefined;
    const entry = toEntry(response, followed);
    results.age();
    followed = true;
    open = boundary = undefined;
    return [entry, position].filter((step) => step !== undefined);
  }

  // In an async generator, `yield*` over an array makes more promises than a loop does.
  for await (const part of parts) {
    if (!('role' in part)) {
      if (results.size > 0) continue;
      if (open) boundary ??= part;
      else if (followed) yield part;
    } else if (part.role === 'result') {
      results.hold(part);
    } else if (part.role === 'response') {
      const blocks = part.blocks.filter((block) => reasoning || !('reasoning' in block)).map(results.join);
      if (open && open.key !== part.key) for (const step of close(open)) yield step;
      open = merge(part, blocks, open, bounds.blocksPerEntry);
      boundary = undefined;
      if (part.key === undefined) for (const step of close(open)) yield step;
    } else {
      if (open) for (const step of close(open)) yield step;
      followed ||= part.role === 'user' || part.kind === 'interrupted';
      yield part;
    }
  }
  if (open) for (const step of close(open)) yield step;
}

/** The results whose calls are still ahead, within a bounded amount of memory. */
function holdResults(scan: Scan, maxBytes: number) {
  const held = new Map<string, { result: ResultPart; age: number }>();
  let bytes = 0;

  const release = (id: string): ResultPart | undefined => {
    const result = held.get(id)?.result;
    held.delete(id);
    bytes -= result?.bytes ?? 0;
    return result;
  };
  const abandon = (id: string): void => {
    release(id);
    scan.note('orphan_result');
  };

  return {
    get size() {
      return held.size;
    },
    hold(result: ResultPart): void {
      release(result.call);
      held.set(result.call, { result, age: 0 });
      bytes += result.bytes;
      for (const id of held.keys()) {
        if (held.size === 1 || (held.size <= MAX_RESULTS && bytes <= maxBytes)) break;
        abandon(id);
      }
    },
    join(block: Block): Block {
      if (!('call' in block) || block.call.status !== 'pending') return block;
      const result = release(block.call.id);
      return result ? { call: result.finish(block.call) } : block;
    },
    age(): void {
      for (const [id, waiting] of held) if (++waiting.age > RESULT_REACH) abandon(id);
    },
  };
}

function merge(older: ResponsePart, own: Block[], newer: ResponsePart | undefined, maxBlocks: number): ResponsePart {
  const blocks = newer ? own.concat(newer.blocks) : own;
  const omitted: Omission[] = [...(older.omitted ?? []), ...(newer?.omitted ?? [])];
  if (blocks.splice(maxBlocks).length > 0) omitted.push('blocks');
  const hasMoreOutput = (older.usage?.output ?? 0) > (newer?.usage?.output ?? 0);
  return {
    role: 'response',
    key: older.key,
    id: older.id,
    timestamp: older.timestamp,
    blocks,
    omitted: omitted.length > 1 ? [...new Set(omitted)] : omitted,
    model: newer?.model ?? older.model,
    usage: hasMoreOutput ? older.usage : (newer?.usage ?? older.usage),
    contextWindow: newer?.contextWindow ?? older.contextWindow,
    endsTurn: newer?.endsTurn ?? older.endsTurn,
  };
}

/** A response with nothing to show is still an entry if it cost tokens, so that totals stay right. */
function toEntry(response: ResponsePart, followed: boolean): Draft | undefined {
  const { id, timestamp, blocks, model, usage, contextWindow, omitted, endsTurn } = response;
  const texts: string[] = [];
  const thoughts: string[] = [];
  const tools: DraftCall[] = [];
  for (const block of blocks) {
    if ('call' in block) {
      tools.push(followed && block.call.status === 'pending' ? { ...block.call, status: 'interrupted' } : block.call);
    } else if ('text' in block) texts.push(block.text);
    else thoughts.push(block.reasoning);
  }
  const [text, reasoning] = [joinBlocks(texts), joinBlocks(thoughts)];
  if (!text && !reasoning && !tools.length && !omitted?.length && !Object.values(usage ?? {}).some(Boolean)) {
    return undefined;
  }
  return { id, role: 'assistant', timestamp, text, tools, model, usage, contextWindow, reasoning, omitted, endsTurn };
}

/** Blocks of text as one text, with a blank line between them and the empty ones left out. */
export const joinBlocks = (texts: readonly string[]): string => texts.filter((text) => /\S/.test(text)).join('\n\n');
