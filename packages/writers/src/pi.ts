import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';

/** Writes a session as Pi 1.10 does. */
export const piWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const [id, createdAt] = [uuid(), now().toISOString()];
  const folder = `--${cwd.replace(/^\//, '').replace(/[/\\:]/g, '-')}--`;
  const path = join(home, '.pi', 'agent', 'sessions', folder, `${createdAt.replace(/[:.]/g, '-')}_${id}.jsonl`);
  const promptParents: (string | null)[] = [];
  let leaf: string | null = null;
  let count = 0;

  function append(type: string, payload: object): void {
    const parentId = leaf;
    // Multiplying by an odd number scatters the ids without repeating one.
    leaf = (Math.imul(++count, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0');
    disk.append(path, `${JSON.stringify({ type, id: leaf, parentId, timestamp: now(), ...payload })}\n`);
  }

  function respond(blocks: object[], stopReason: string): void {
    const content = [{ type: 'thinking', thinking: HIDDEN, thinkingSignature: HIDDEN }, ...blocks];
    const usage = { input: 12, output: 56, cacheRead: 400, cacheWrite: 3 };
    append('message', { message: { role: 'assistant', content, model: 'claude-sonnet-4-6', usage, stopReason } });
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      if (count === 0) {
        disk.append(path, `${JSON.stringify({ type: 'session', version: 3, id, timestamp: createdAt, cwd })}\n`);
        append('message', { message: { role: 'system', content: '', sections: { preamble: HIDDEN } } });
      }
      promptParents.push(leaf);
      append('message', { message: { role: 'user', content: [{ type: 'text', text }] } });
      append('custom_message', { customType: 'context', content: HIDDEN, display: false });
    },
    reply: (text) => respond([{ type: 'text', text }], 'stop'),
    call: (calls, text) =>
      respond(
        [
          ...(text ? [{ type: 'text', text }] : []),
          ...calls.map((call) => ({
            type: 'toolCall',
            id: call.id,
            name: 'bash',
            arguments: { command: call.command },
          })),
        ],
        'toolUse',
      ),
    result(toolCallId, text, isError) {
      const details = { messages: [{ role: 'user', content: HIDDEN }] };
      append('message', {
        message: {
          role: 'toolResult',
          toolCallId,
          toolName: 'bash',
          content: [{ type: 'text', text }],
          details,
          isError,
        },
      });
    },
    edit(toolCallId, { path: file, before, after }) {
      const input = { path: file, edits: [{ oldText: before, newText: after }] };
      respond([{ type: 'toolCall', id: toolCallId, name: 'edit', arguments: input }], 'toolUse');
      const [removed, added] = [before.split('\n'), after.split('\n')];
      const header = [`--- ${file}`, `+++ ${file}`, `@@ -1,${removed.length} +1,${added.length} @@`];
      const patch = [...header, ...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`), ''].join(
        '\n',
      );
      const content = [{ type: 'text', text: `Successfully replaced 1 block(s) in ${file}.` }];
      append('message', {
        message: { role: 'toolResult', toolCallId, toolName: 'edit', content, details: { patch }, isError: false },
      });
    },
    undo(turns) {
      leaf = promptParents.splice(-turns)[0] ?? null;
    },
    compact: () => append('compaction', { summary: HIDDEN, firstKeptEntryId: leaf }),
  };
};
