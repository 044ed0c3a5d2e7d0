// The writers put one word wherever an agent stores something hidden. Real sessions have kilobytes there, and a reader
// pays for them. Each function here gives the records that stand for one of a writer's.
import { HIDDEN, type WriterContext } from '@turntail/testing/script';
import type { Filler, Lengths } from './filler.ts';

/** The fields of the three formats' records that are filled out. */
export interface Stored {
  type: string;
  uuid?: string;
  parentUuid?: string | null;
  message?: { content?: string | Record<string, string>[]; usage?: object };
  toolUseResult?: { originalFile?: string };
  payload?: { encrypted_content?: string; base_instructions?: { text: string } };
}

/** Gives the records to write in place of one. */
export type Fill = (record: Stored, filler: Filler, context: WriterContext) => object[];

const THOUGHT: Lengths = [150, 450];
const SIGNATURE: Lengths = [450, 750];
const EDITED_FILE: Lengths = [6000, 14_000];
const PROGRESS_OUTPUT: Lengths = [700, 5000];
/** The writer indents every file with tabs, which makes a reader diff all of it. This share is assumed. */
const TABBED_FILES = 0.2;

const firstBlock = ({ message }: Stored) => (Array.isArray(message?.content) ? message.content[0] : undefined);

/** Claude Code as in most published sessions: it logs no requests, and reports each call's progress. */
export const fillClaude: Fill = (record, filler, { uuid }) => {
  if (record.type === 'api-request-blob') return [];
  if (!record.uuid) return [record];
  const { message, toolUseResult, ...envelope } = record;
  const common = { userType: 'external', gitBranch: 'main', slug: 'quiet-sorting-lantern' };
  const block = firstBlock(record);
  if (block?.type === 'thinking') {
    Object.assign(block, { thinking: HIDDEN + filler.text(THOUGHT), signature: filler.base64(SIGNATURE) });
  }
  if (message?.usage) {
    const cache_creation = { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 3 };
    const server_tool_use = { web_search_requests: 0, web_fetch_requests: 0 };
    Object.assign(message.usage, { server_tool_use, service_tier: 'standard', cache_creation });
    Object.assign(common, { requestId: `req_${filler.base64([24, 24])}` });
  }
  if (toolUseResult?.originalFile) {
    const indent = filler.random() < TABBED_FILES ? '\t' : '  ';
    toolUseResult.originalFile = toolUseResult.originalFile.replaceAll('\t', indent) + filler.text(EDITED_FILE);
  }

  // A call's progress hangs on the call, and so does its result. That forks the tree at nearly every call.
  const progress: object[] = [];
  let { parentUuid } = record;
  for (let left = block?.type === 'tool_result' ? Math.floor(4 * filler.random()) : 0; left > 0; left--) {
    const data =
      filler.random() < 0.25
        ? { type: 'bash_progress', output: HIDDEN, fullOutput: filler.text(PROGRESS_OUTPUT), elapsedTimeSeconds: 2 }
        : { type: 'hook_progress', hookEvent: 'PreToolUse', hookName: 'PreToolUse:Bash', command: HIDDEN };
    const ids = { toolUseID: block?.tool_use_id, parentToolUseID: block?.tool_use_id, uuid: uuid() };
    progress.push({ ...envelope, parentUuid, type: 'progress', ...common, data, ...ids });
    parentUuid = ids.uuid;
  }
  return [...progress, { ...record, ...common }];
};

/** Codex, with its instructions and its encrypted reasoning. */
export const fillCodex: Fill = (record, filler) => {
  const { payload } = record;
  if (payload?.encrypted_content) payload.encrypted_content = filler.base64([1400, 2200]);
  if (payload?.base_instructions) payload.base_instructions.text += filler.text([14_000, 14_000]);
  return [record];
};

/** Pi, with its reasoning. */
export const fillPi: Fill = (record, filler) => {
  const block = firstBlock(record);
  if (block?.type === 'thinking') {
    Object.assign(block, { thinking: HIDDEN + filler.text(THOUGHT), thinkingSignature: filler.base64(SIGNATURE) });
  }
  return [record];
};
