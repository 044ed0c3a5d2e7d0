import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { saveInPlace } from './document.ts';
import { fileAround } from './gemini.ts';

const MODEL = 'qwen3-coder-plus';

/** Writes a session as Qwen Code 0.24 does: a tree in which most records are the agent's own, some of them side leaves. */
export const qwenWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const path = join(home, '.qwen', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), 'chats', `${id}.jsonl`);
  const promptParents: (string | null)[] = [];
  let leaf: string | null = null;

  function write(type: string, fields: object): string {
    const record = { uuid: uuid(), parentUuid: leaf, sessionId: id, timestamp: now(), type };
    disk.append(path, `${JSON.stringify({ ...record, cwd, version: '0.24.4', gitBranch: 'main', ...fields })}\n`);
    return record.uuid;
  }

  function chain(type: string, fields: object): void {
    leaf = write(type, fields);
  }

  const system = (subtype: string, systemPayload: object) => chain('system', { subtype, systemPayload });

  function respond(parts: object[]): void {
    const counts = { input_token_count: 412, output_token_count: 56, cached_content_token_count: 400 };
    const logged = { 'event.name': 'qwen-code.api_response', model: MODEL, prompt_id: `${id}########0`, ...counts };
    system('ui_telemetry', { uiEvent: { ...logged, total_token_count: 468, response_text: HIDDEN } });
    chain('assistant', {
      model: MODEL,
      message: { role: 'model', parts: [{ text: HIDDEN, thought: true }, ...parts] },
      usageMetadata: {
        promptTokenCount: 412,
        candidatesTokenCount: 56,
        cachedContentTokenCount: 400,
        totalTokenCount: 468,
      },
      contextWindowSize: 1_000_000,
    });
  }

  function finish(callId: string, name: string, text: string, failed: boolean, resultDisplay: object): void {
    system('ui_telemetry', { uiEvent: { 'event.name': 'qwen-code.tool_call', call_id: callId, duration_ms: 700 } });
    const response = failed ? { error: text } : { output: text };
    chain('tool_result', {
      message: { role: 'user', parts: [{ functionResponse: { id: callId, name, response } }] },
      toolCallResult: { callId, status: failed ? 'error' : 'success', resultDisplay },
    });
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      promptParents.push(leaf);
      const context = `<qwen:user-prompt-submit-context>\n${HIDDEN}\n</qwen:user-prompt-submit-context>`;
      chain('user', { provenance: 'real_user', message: { role: 'user', parts: [{ text }, { text: context }] } });
      system('attribution_snapshot', { snapshot: { fileStates: {} } });
      write('system', { subtype: 'session_sources_snapshot', systemPayload: { sources: [HIDDEN] } });
    },
    reply: (text) => respond([{ text }]),
    call(calls, text) {
      const made = calls.map(({ id, command }) => ({
        functionCall: { id, name: 'run_shell_command', args: { command } },
      }));
      respond(text === undefined ? made : [{ text }, ...made]);
    },
    result(call, output, failed) {
      const ending = `Error: (none)\nExit Code: ${Number(failed)}\nSignal: (none)\nProcess Group PGID: 100`;
      const display = { type: 'shell_result', exitCode: Number(failed), notices: [HIDDEN] };
      finish(
        call,
        'run_shell_command',
        `Command: ${HIDDEN}\nDirectory: (root)\nOutput: ${output}\n${ending}`,
        failed,
        display,
      );
    },
    edit(call, { path, before, after }) {
      const args = { file_path: `${cwd}/${path}`, old_string: before, new_string: after };
      respond([{ functionCall: { id: call, name: 'edit', args } }]);
      const display = { originalContent: fileAround(before), newContent: fileAround(after) };
      finish(call, 'edit', 'The file has been updated.', false, display);
    },
    undo(turns) {
      leaf = promptParents.splice(-turns)[0] ?? null;
      system('rewind', { truncatedCount: turns });
    },
    compact: () => system('chat_compression', { compressedHistory: [{ role: 'user', parts: [{ text: HIDDEN }] }] }),
  };
};

/** Writes a session as Qwen Code 0.1 does: one document, which has no calls. */
export const qwenDocumentWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const [sessionId, startTime, projectHash] = [uuid(), now(), createHash('sha256').update(cwd).digest('hex')];
  const path = join(
    home,
    '.qwen',
    'tmp',
    projectHash,
    'chats',
    `session-2026-01-01T00-00-${sessionId.slice(0, 8)}.json`,
  );
  const messages: object[] = [];

  function add(type: string, content: string): void {
    messages.push({ id: uuid(), timestamp: now(), type, content });
    saveInPlace(disk, path, { sessionId, projectHash, startTime, lastUpdated: now(), messages });
  }

  return {
    id: sessionId,
    prompt: (text) => add('user', text),
    reply: (text) => add('qwen', text),
    call() {},
    result() {},
  };
};
