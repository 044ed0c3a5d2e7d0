import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { bucketOf } from '../../reader-kimi/src/locate.ts';

/** Writes a session as Kimi Code 2.1 does, except that every other undo is bare, as in 0.36. */
export const kimiWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const [id, createdAt] = [`session_${uuid()}`, now().getTime()];
  const root = join(home, '.kimi-code');
  const folder = join(root, 'sessions', bucketOf(cwd), id);
  const promptLines: number[] = [];
  let [lines, undos, running] = [0, 0, 0];
  let step = '';

  function append(type: string, payload: object = {}): void {
    const record = { type, agentId: 'main', ...payload, time: now().getTime() };
    disk.append(join(folder, 'agents', 'main', 'wire.jsonl'), `${JSON.stringify(record)}\n`);
    lines++;
  }
  const event = (type: string, payload: object) => append('context.append_loop_event', { event: { type, ...payload } });
  const message = (text: string, kind: string) => ({
    role: 'user',
    content: [{ type: 'text', text }],
    origin: { kind },
  });

  function saveState(): void {
    const state = { id, version: 2, cwd, createdAt, updatedAt: now().getTime(), archived: false, title: 'A session' };
    disk.replace(join(folder, 'state.json'), JSON.stringify(state));
  }

  function beginStep(): void {
    step = uuid();
    event('step.begin', { uuid: step });
    append('llm.request', { kind: 'loop', model: 'kimi-k2' });
    event('content.part', { stepUuid: step, part: { type: 'think', think: HIDDEN } });
  }

  function endStep(finishReason: string): void {
    const usage = { inputOther: 12, output: 56, inputCacheRead: 400, inputCacheCreation: 3 };
    event('step.end', { uuid: step, finishReason, usage });
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      saveState();
      if (lines === 0) {
        const row = { sessionId: id, sessionDir: folder, workDir: cwd };
        disk.append(join(root, 'session_index.jsonl'), `${JSON.stringify(row)}\n`);
        append('metadata', { protocol_version: '1.5', created_at: createdAt });
        append('profile.bind', { systemPrompt: HIDDEN });
      }
      append('turn.prompt', { input: [{ type: 'text', text }] });
      promptLines.push(lines);
      append('context.append_message', { message: { ...message(text, 'user'), id: `msg_${uuid()}` } });
      append('agent.message.appended', { message: { message: message(text, 'user') } });
      append('context.append_message', { message: message(HIDDEN, 'injection') });
    },
    reply(text) {
      beginStep();
      event('content.part', { stepUuid: step, part: { type: 'text', text } });
      endStep('end_turn');
      append('turn.ended', { reason: 'completed' });
    },
    call(calls, text) {
      beginStep();
      if (text) event('content.part', { stepUuid: step, part: { type: 'text', text } });
      running = calls.length;
      for (const { id: toolCallId, command } of calls) {
        event('tool.call', { stepUuid: step, toolCallId, name: 'Bash', args: { command } });
      }
    },
    result(toolCallId, output, isError) {
      event('tool.result', { toolCallId, result: { output, isError, note: HIDDEN } });
      if (--running === 0) endStep('tool_use');
    },
    edit(toolCallId, { path, before, after }) {
      beginStep();
      const args = { path, old_string: before, new_string: after };
      event('tool.call', { stepUuid: step, toolCallId, name: 'Edit', args });
      event('tool.result', { toolCallId, result: { output: `Replaced 1 occurrence in ${path}`, durationMs: 9 } });
      endStep('tool_use');
    },
    undo(turns) {
      const base = { branch: 'main', line: promptLines.splice(-turns)[0] };
      const isTriple = ++undos % 2 === 1;
      if (isTriple) {
        append('agent.switched', { branch: `b${undos}`, reason: 'undo', base, turns, legacyUndoLine: lines + 2 });
      }
      append('context.undo', { count: turns });
      if (isTriple) append('context.undone', { turns });
    },
    compact: () => append('context.apply_compaction', { summary: HIDDEN, contextSummary: HIDDEN }),
  };
};
