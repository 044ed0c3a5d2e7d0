import type { ToolCall } from '@turntail/core';
import type { Journal, Located } from '@turntail/core/jsonl';
import { type Block, errorReason, notice, type Part, type Position, type Scan } from '@turntail/core/provider';
import { isFollowUp, readPrompt } from './prompts.ts';
import type { Content, CursorRecord } from './records.ts';
import { gatherMessages } from './text-layout.ts';
import { readCall } from './tools.ts';

/** The state of a position at a response, which shows that the calls before it have ended. */
const ANSWERED = 1;

/** What reasoning leaves behind when Cursor removes it. Anywhere else, the word is the model's own. */
const REDACTED = /(^|\n\n)\[REDACTED\]\s*$/;

/** What the records mean, newest first. File order is the only order. */
export async function* parts(journal: Journal<CursorRecord>, scan: Scan, from?: Position): AsyncGenerator<Part> {
  // No result is stored, so only what follows a call shows what became of it.
  let status: ToolCall['status'] = from?.state === ANSWERED ? 'unknown' : 'pending';
  // The command line keeps only the last turn's marker, so a reply that nothing follows may or may not be final.
  let endsTurn = from?.state === ANSWERED ? false : undefined;

  for await (const located of gatherMessages(journal.backward(scan, { end: from?.at }), scan)) {
    const { record, start } = located;
    const id = idOf(located);
    if (record.type === 'turn_ended') {
      const ending = endingOf(record);
      status = ending ? 'interrupted' : 'unknown';
      endsTurn ??= true;
      const reason = ending === 'error' ? errorReason(record.error) : undefined;
      if (ending) yield { ...notice(ending, id), reason, endsTurn };
    } else if (record.type === 'assistant') {
      const blocks = record.content.flatMap((block, index) => blockOf(block, `${id}.${index}`, status));
      yield { role: 'response', id, blocks, omitted: record.omitted, endsTurn };
      yield { at: start, state: ANSWERED };
      status = 'unknown';
      endsTurn = false;
    } else if (record.type === 'user') {
      const prompt = readPrompt(record.content);
      if (!prompt) {
        if (isFollowUp(record.content)) endsTurn ??= false;
        continue;
      }
      yield { role: 'user', id, ...prompt, endsTurn: endsTurn || undefined };
      yield { at: start };
      status = 'pending';
      endsTurn = undefined;
    }
  }
}

/** Records have no ids, and Cursor writes new ones where old ones lay, so the length tells those apart. */
const idOf = ({ start, end }: Located<CursorRecord>): string => `@${start}-${end - start}`;

function endingOf({ status, error }: { status?: string; error?: string }): 'interrupted' | 'error' | undefined {
  if (status === 'aborted' || error?.includes('User aborted request')) return 'interrupted';
  return status === 'error' ? 'error' : undefined;
}

function blockOf(block: Content, id: string, status: ToolCall['status']): Block[] {
  switch (block.type) {
    case 'text':
      return [{ text: block.text.replace(REDACTED, '') }];
    case 'thinking':
      return [{ reasoning: block.thinking }];
    case 'tool_use': {
      const { name, input, output, isTrimmed } = block;
      return [
        {
          call: { ...readCall(id, name, input, isTrimmed), status: output === undefined ? status : 'unknown', output },
        },
      ];
    }
    default:
      return [];
  }
}
