import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

/** Makes a writer of sessions as dsh writes them in a format, compressing each batch of rows or not at all. */
export const dshWriterOf =
  (version: 0 | 4, compress?: (batch: Buffer) => Uint8Array): CreateWriter =>
  ({ home, cwd, disk, uuid, now }) => {
    const id = `session-${uuid()}`;
    const name = `session${version ? `.v${version}` : ''}.jsonl${compress ? '.zstd' : ''}`;
    const path = join(home, '.dsh', 'sessions', `--${cwd.replace(/^\//, '').replace(/[/\\:]+/g, '-')}--`, id, name);
    let [seq, turn, step, running] = [0, 0, 0, 0];
    let isOpen = false;

    function batch(...rows: object[]): void {
      const bytes = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
      disk.append(path, compress ? compress(bytes) : bytes);
    }

    const event = (type: string, data: object, surfaceOp?: unknown) => ({
      type,
      seq: seq++,
      time: now().getTime(),
      data,
      surfaceOp,
    });
    const textBlock = (text: string) => [{ type: 'text', text }];
    const said = (kind: string, text: string, surfaceOp: unknown = 'append') =>
      event('user/message', { id: uuid(), role: 'user', content: textBlock(text), source: { kind } }, surfaceOp);

    function endTurn(kind: string): object {
      isOpen = false;
      return event('turn/end', { turn, reason: { kind } });
    }

    function respond(blocks: object[]): object[] {
      const opening = isOpen ? [] : [event('turn/start', { turn: ++turn })];
      isOpen = true;
      const content = [{ type: 'reasoning', text: HIDDEN }, ...blocks];
      const message = { id: uuid(), role: 'assistant', content, source: { kind: 'model', model: 'deepseek-v4-flash' } };
      const usage = { inputTokens: 12, outputTokens: 56, cacheReadTokens: 400 };
      return [
        ...opening,
        event('step/start', { turn, step: ++step }),
        event('assistant/chunk', { turn, step, chunk: { type: 'reasoning-delta', text: HIDDEN } }),
        event('assistant/message', { turn, step, message, usage }, 'append'),
      ];
    }

    function finish(callId: string, output: string, meta: object): void {
      const result = { toolCallId: callId, content: textBlock(output), isError: false };
      const body = version < 4 ? { content: [{ type: 'tool-result', ...result }] } : result;
      const message = { id: uuid(), source: { kind: 'tool', callId }, ...body };
      const row = event('tool/result', { turn, step, message, meta }, 'append');
      batch(row, ...(--running === 0 ? [event('step/end', { turn, step })] : []));
    }

    return {
      id,
      marksTurns: true,
      prompt(text) {
        if (seq === 0) batch({ type: 'session', version, id, createdAt: now().getTime(), cwd, delegationDepth: 0 });
        const closing = isOpen ? [endTurn('interrupted')] : [];
        [isOpen, running] = [true, 0];
        batch(
          ...closing,
          event('agent/inbox/spliced', { inserted: [{ content: textBlock(text) }] }),
          event('turn/start', { turn: ++turn }),
          said('user', text),
          said('agent-instructions', HIDDEN),
        );
      },
      reply: (text) => batch(...respond(textBlock(text)), event('step/end', { turn, step }), endTurn('completed')),
      call(calls, text) {
        running = calls.length;
        const blockOf = ({ id, command }: (typeof calls)[number]) => ({
          type: 'tool-call',
          id,
          name: 'bash',
          arguments: JSON.stringify({ command }),
        });
        batch(...respond([...(text ? textBlock(text) : []), ...calls.map(blockOf)]));
      },
      result: (callId, output, failed) =>
        finish(callId, failed ? `${output}\n[exit code: 1]` : output, { lines: HIDDEN }),
      edit(callId, { path, before, after }) {
        running = 1;
        const input = JSON.stringify({ file_path: path, old_string: before, new_string: after });
        batch(...respond([{ type: 'tool-call', id: callId, name: 'edit', arguments: input }]));
        const diffs = [{ path, oldText: `above\n${before}\nbelow`, newText: `above\n${after}\nbelow` }];
        finish(callId, `The file ${cwd}/${path} has been updated successfully.`, { diffs });
      },
      compact: () =>
        batch(
          event('compaction/summary', { summary: textBlock(HIDDEN), usage: { inputTokens: 90, outputTokens: 9 } }),
          said('plugin', HIDDEN, { op: 'replace', start: 0, end: seq }),
        ),
    };
  };

/** Writes a session in format 4, uncompressed. */
export const dshWriter = dshWriterOf(4);
