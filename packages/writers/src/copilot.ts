import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { saveInPlace } from './document.ts';

const MODEL = 'claude-sonnet-4.6';

/** Writes a session as GitHub Copilot CLI 1.0.102 does: events in a folder of their own, rewritten by a rewind. */
export const copilotWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const folder = join(home, '.copilot', 'session-state', id);
  const path = join(folder, 'events.jsonl');
  const prompts: string[] = [];
  const running = new Set<string>();
  let parentId: string | null = null;

  function emit(type: string, data: object): string {
    const event = { type, data, id: uuid(), timestamp: now(), parentId };
    disk.append(path, `${JSON.stringify(event)}\n`);
    parentId = event.id;
    return event.id;
  }

  function start(): void {
    disk.replace(join(folder, 'workspace.yaml'), `id: ${id}\ncwd: ${JSON.stringify(cwd)}\nbranch: main\n`);
    const context = { cwd, branch: 'main', headCommit: '1d5ddf48cecb7f6a52bac49e081dbeabb98aadcd' };
    emit('session.start', { sessionId: id, version: 1, copilotVersion: '1.0.102', startTime: now(), context });
  }

  function respond(content: string, toolRequests: { toolCallId: string; name: string; arguments: object }[]): void {
    const apiCallId = uuid();
    const counts = { inputTokens: 415, outputTokens: 56, cacheReadTokens: 400, cacheWriteTokens: 3 };
    emit('assistant.turn_start', { turnId: '0' });
    emit('session.usage_record', { usage: { model: MODEL, ...counts, maxPromptTokens: 200_000, apiCallId } });
    emit('assistant.message', {
      model: MODEL,
      content,
      toolRequests,
      reasoningText: HIDDEN,
      reasoningOpaque: HIDDEN,
      apiCallId,
    });
    running.clear();
    for (const { toolCallId, name } of toolRequests) {
      running.add(toolCallId);
      emit('tool.execution_start', { toolCallId, toolName: name });
    }
    if (running.size === 0) emit('assistant.turn_end', { turnId: '0' });
  }

  function complete(toolCallId: string, fields: object): void {
    emit('tool.execution_complete', { toolCallId, success: true, ...fields });
    running.delete(toolCallId);
    if (running.size === 0) emit('assistant.turn_end', { turnId: '0' });
  }

  /** A new file takes the name. It lacks the undone events and all `model.` ones, so those that are kept move. */
  function rewriteBefore(event: string | undefined): void {
    const lines = readFileSync(path, 'utf8').split(/(?<=\n)/);
    const kept = lines.slice(
      0,
      lines.findIndex((line) => line.includes(`"id":"${event}"`)),
    );
    writeFileSync(`${path}.tmp`, kept.filter((line) => !line.startsWith('{"type":"model.')).join(''));
    renameSync(`${path}.tmp`, path);
  }

  return {
    id,
    marksTurns: true,
    prompt(content) {
      if (parentId === null) start();
      prompts.push(emit('user.message', { content, transformedContent: HIDDEN, delivery: 'idle' }));
      if (prompts.length === 1) emit('system.message', { role: 'system', content: HIDDEN });
    },
    reply: (text) => respond(text, []),
    call: (calls, text = '') =>
      respond(
        text,
        calls.map(({ id, command }) => ({ toolCallId: id, name: 'bash', arguments: { command } })),
      ),
    result(call, output, failed) {
      const exitCode = Number(failed);
      const content = `${output}\n<shellId: 0 completed with exit code ${exitCode}>`;
      complete(call, { shellExecution: { exitCode }, result: { content } });
    },
    edit(call, { path, before, after }) {
      const file = `${cwd}/${path}`;
      respond('', [{ toolCallId: call, name: 'edit', arguments: { path: file, old_str: before, new_str: after } }]);
      const [old, fresh] = [before.split('\n'), after.split('\n')];
      const lines = [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`), ' '];
      const hunk = `@@ -1,${old.length + 1} +1,${fresh.length + 1} @@\n${lines.join('\n')}\n`;
      const detailedContent = `\ndiff --git a${file} b${file}\n--- a${file}\n+++ b${file}\n${hunk}`;
      complete(call, { result: { content: `File ${file} updated with changes.`, detailedContent } });
    },
    undo(turns) {
      const [first] = prompts.splice(-turns);
      disk.run(() => rewriteBefore(first));
      emit('session.info', { message: 'Rewound the conversation.', infoType: 'rewind' });
    },
    compact() {
      emit('session.compaction_start', { trigger: 'manual' });
      emit('model.messages_snapshot', { messages: [{ role: 'system', content: HIDDEN }] });
      emit('session.compaction_complete', { success: true, summaryContent: HIDDEN });
    },
  };
};

/** Writes a session as the first releases of GitHub Copilot CLI do: one document, with what the screen showed as its `timeline`. */
export const copilotDocumentWriter: CreateWriter = ({ home, disk, uuid, now }) => {
  const [sessionId, startTime] = [uuid(), now()];
  const path = join(home, '.copilot', 'history-session-state', `session_${sessionId}_${startTime.getTime()}.json`);
  const timeline: Record<string, unknown>[] = [];
  const save = () => saveInPlace(disk, path, { sessionId, startTime, chatMessages: [{ content: HIDDEN }], timeline });

  function add(item: object): void {
    timeline.push({ id: uuid(), timestamp: now(), ...item });
    save();
  }

  return {
    id: sessionId,
    prompt: (text) => add({ type: 'user', text }),
    reply: (text) => add({ type: 'copilot', text }),
    call(calls) {
      for (const { id, command } of calls)
        add({ type: 'tool_call_requested', callId: id, name: 'bash', arguments: { command } });
    },
    result(id, output, failed) {
      const result = { type: 'success', log: `${output}\n<exited with exit code ${Number(failed)}>` };
      Object.assign(timeline.find(({ callId }) => callId === id) ?? {}, { type: 'tool_call_completed', result });
      save();
    },
  };
};
