import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

const signedLines = (sign: string, text: string): string[] => text.split('\n').map((line) => sign + line);

/** Makes a writer of sessions as Codex 0.177 (paginated) or 0.128 (legacy) writes them. */
const writerOf =
  (layout: 'paginated' | 'legacy'): CreateWriter =>
  ({ home, cwd, disk, uuid, now }) => {
    const isPaginated = layout === 'paginated';
    const id = uuid();
    /** Where each turn on the branch starts. */
    const starts: { thread_id: string; end_byte_offset: number }[] = [];
    const commands = new Map<string, string>();
    let file: { id: string; path: string; bytes: number } | undefined;
    let turn: string | undefined;
    let [ordinal, responses] = [0, 0];

    function append(type: string, payload: object): void {
      if (!file) throw new Error('A script starts with a prompt.');
      const line = `${JSON.stringify({ timestamp: now(), ordinal: isPaginated ? ordinal++ : undefined, type, payload })}\n`;
      disk.append(file.path, line);
      file.bytes += Buffer.byteLength(line);
    }

    function startFile(rollout: string, base?: object): { id: string; path: string; bytes: number } {
      const timestamp = now().toISOString();
      const name = `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${id}${rollout === id ? '' : `_${rollout}`}.jsonl`;
      file = {
        id: rollout,
        path: join(home, '.codex', 'sessions', ...timestamp.slice(0, 10).split('-'), name),
        bytes: 0,
      };
      append('session_meta', {
        id,
        timestamp,
        cwd,
        source: 'cli',
        base_instructions: { text: HIDDEN },
        history_base: base,
      });
      return file;
    }

    const event = (type: string, fields: object = {}) => append('event_msg', { type, ...fields });
    const item = (type: string, fields: object = {}) => event('item_completed', { item: { type, ...fields } });
    const message = (role: string, text: string) =>
      append('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] });
    const tokens = (times: number) => ({
      input_tokens: 412 * times,
      cached_input_tokens: 400 * times,
      output_tokens: 56 * times,
    });
    const count = () =>
      event('token_count', {
        info: responses ? { total_token_usage: tokens(responses), last_token_usage: tokens(1) } : null,
      });

    function say(text: string, phase: 'commentary' | 'final_answer'): void {
      if (isPaginated) item('AgentMessage', { content: [{ type: 'Text', text }], phase });
      else event('agent_message', { message: text, phase });
      message('assistant', text);
    }

    function respond(write: () => void): void {
      if (isPaginated) item('Reasoning', { summary_text: [HIDDEN] });
      else {
        count();
        event('agent_reasoning', { text: HIDDEN });
      }
      append('response_item', { type: 'reasoning', summary: [], encrypted_content: HIDDEN });
      write();
      responses++;
      if (isPaginated) append('token_usage_record', { model: 'gpt-5.5', usage: tokens(1) });
      count();
    }

    return {
      id,
      marksTurns: true,
      prompt(text) {
        const { id: thread_id, bytes } = file ?? startFile(id);
        starts.push({ thread_id, end_byte_offset: bytes });
        turn = uuid();
        event('task_started', { turn_id: turn });
        message('user', `<environment_context>${HIDDEN}</environment_context>`);
        append('turn_context', { turn_id: turn, cwd, model: 'gpt-5.5' });
        message('user', text);
        if (isPaginated) item('UserMessage', { content: [{ type: 'text', text }] });
        else event('user_message', { message: text });
      },
      reply(text) {
        respond(() => say(text, 'final_answer'));
        event('task_complete', { turn_id: turn, last_agent_message: text });
      },
      call: (calls, text) =>
        respond(() => {
          if (text) say(text, 'commentary');
          for (const { id: call_id, command: cmd } of calls) {
            commands.set(call_id, cmd);
            append('response_item', {
              type: 'function_call',
              name: 'exec_command',
              arguments: JSON.stringify({ cmd }),
              call_id,
            });
          }
        }),
      result(call_id, text, failed) {
        const [command, status] = [['/bin/bash', '-lc', commands.get(call_id)], failed ? 'failed' : 'completed'];
        commands.delete(call_id);
        if (isPaginated) item('CommandExecution', { id: call_id, command, status, aggregated_output: text });
        const output = `Chunk ID: 6276ad\nWall time: 0.1 seconds\nProcess exited with code ${Number(failed)}\nOutput:\n${text}`;
        append('response_item', { type: 'function_call_output', call_id, output });
      },
      edit(call_id, { path, before, after }) {
        const lines = [...signedLines('-', before), ...signedLines('+', after)].join('\n');
        const input = `*** Begin Patch\n*** Update File: ${path}\n@@\n${lines}\n*** End Patch\n`;
        respond(() => append('response_item', { type: 'custom_tool_call', name: 'apply_patch', input, call_id }));
        const unified_diff = `@@ -7,${before.split('\n').length} +7,${after.split('\n').length} @@\n${lines}\n`;
        const changes = { [`${cwd}/${path}`]: { type: 'update', unified_diff, move_path: null } };
        if (isPaginated) item('FileChange', { id: call_id, changes, status: 'completed' });
        else event('patch_apply_end', { call_id, changes, success: true });
        const output = `Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\nM ${path}\n`;
        append('response_item', { type: 'custom_tool_call_output', call_id, output });
      },
      undo(turns) {
        const [base] = starts.splice(-turns);
        if (isPaginated) startFile(uuid(), starts.length > 0 ? base : undefined);
        else event('thread_rolled_back', { num_turns: turns });
      },
      compact() {
        message('assistant', HIDDEN);
        append('compacted', {
          message: HIDDEN,
          replacement_history: [{ type: 'message', role: 'user', content: HIDDEN }],
        });
        if (isPaginated) item('ContextCompaction');
        else event('context_compacted');
      },
    };
  };

/** Writes a session as Codex 0.177 does. */
export const codexWriter = writerOf('paginated');

/** Writes a session as Codex 0.128 does. */
export const legacyCodexWriter = writerOf('legacy');
