import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

const END = `\n  ],\n  "system_prompt": "${HIDDEN}"\n}\n`;

/**
 * Writes a session as the Cline CLI 3.0 does. With `rewrites`, each save empties the file and writes it again, as Cline's
 * does. Otherwise only its end is written, which gives the same bytes and keeps a large session quick to make.
 */
export const sessionWriter =
  ({ rewrites = false } = {}): CreateWriter =>
  ({ home, cwd, disk, uuid, now }) => {
    const started = now();
    const id = `${started.getTime()}_${uuid().slice(0, 5)}`;
    const base = join(home, '.cline', 'data', 'sessions', id, id);
    const path = `${base}.messages.json`;
    const names = new Map<string, string>();
    let [size, last] = [0, ''];

    function save(at: number, bytes: Buffer): void {
      mkdirSync(dirname(path), { recursive: true });
      if (at === 0) {
        writeFileSync(path, bytes);
      } else if (rewrites) {
        const whole = Buffer.concat([readFileSync(path).subarray(0, at), bytes]);
        writeFileSync(path, whole);
      } else {
        const file = openSync(path, 'r+');
        writeSync(file, bytes, 0, bytes.length, at);
        closeSync(file);
      }
    }

    function add(role: string, content: object[], fields: object = {}): void {
      last = uuid();
      const message = JSON.stringify({ id: last, role, content, ts: now().getTime(), ...fields }, null, 2);
      const head = size ? ',' : `{\n  "version": 1,\n  "agent": "lead",\n  "sessionId": "${id}",\n  "messages": [`;
      const added = `${head}\n    ${message.replaceAll('\n', '\n    ')}`;
      const at = size;
      size += Buffer.byteLength(added);
      disk.run(() => save(at, Buffer.from(added + END)));
    }

    function respond(text: string | undefined, calls: { id: string; name: string; input: object }[] = []): void {
      for (const call of calls) names.set(call.id, call.name);
      const said = text ? [{ type: 'text', text }] : [];
      const metrics = { inputTokens: 415, outputTokens: 56, cacheReadTokens: 400, cacheWriteTokens: 3 };
      const content = [
        { type: 'thinking', thinking: HIDDEN },
        ...said,
        ...calls.map((call) => ({ type: 'tool_use', ...call })),
      ];
      add('assistant', content, { modelInfo: { id: 'claude-sonnet-4-5', provider: 'anthropic' }, metrics });
    }

    const answer = (call: string, content: unknown) =>
      add('user', [{ type: 'tool_result', tool_use_id: call, name: names.get(call), content }]);

    return {
      id,
      marksTurns: true,
      prompt(text) {
        const manifest = { version: 1, session_id: id, started_at: started, cwd, metadata: { title: 'A session' } };
        if (size === 0) disk.replace(`${base}.json`, JSON.stringify(manifest, null, 2));
        add('user', [
          { type: 'text', text: `<mode_notice>${HIDDEN}</mode_notice>\n<user_input mode="act">${text}</user_input>` },
        ]);
      },
      reply: (text) => respond(text),
      call: (calls, text) =>
        respond(
          text,
          calls.map(({ id, command }) => ({ id, name: 'run_commands', input: { commands: [command] } })),
        ),
      result(call, output, failed) {
        const error = failed ? 'Command exited with code 1' : undefined;
        answer(call, [
          { query: 'command', result: failed ? `[${error}]\n${output}` : output, error, success: !failed },
        ]);
      },
      edit(call, { path, before, after }) {
        respond(undefined, [{ id: call, name: 'editor', input: { path, old_text: before, new_text: after } }]);
        answer(call, JSON.stringify({ query: `edit:${path}`, result: `Edited ${path}`, success: true }));
      },
      compact() {
        const summary = { role: 'user', content: HIDDEN, metadata: { kind: 'compaction_summary' } };
        const compaction = {
          version: 1,
          updated_at: now(),
          source_last_message_key: `id:${last}`,
          messages: [summary],
        };
        disk.replace(`${base}.compaction.json`, JSON.stringify(compaction, null, 2));
      },
    };
  };

/** Writes a session in Cline's newest format. */
export const clineWriter: CreateWriter = sessionWriter();
