import { join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { isSince, type Layout } from './hermes-schema.ts';
import { type Fields, openState, type State } from './hermes-store.ts';
import { patchOf } from './patch.ts';

const HEAD_ROWS = 3;
const TAIL_ROWS = 4;

/** A compaction's summary, in the form that stands alone. */
export const SUMMARY = `[CONTEXT COMPACTION — REFERENCE ONLY] ${HIDDEN}\n\n--- END OF CONTEXT SUMMARY — respond below ---`;

/** Writes a session as a release of Hermes does. `batched` makes one commit of a flush, for a large store. */
export const writerOf =
  (layout: Layout, { batched = false } = {}): CreateWriter =>
  ({ home, cwd, disk, uuid, now }) => {
    const newId = () => `20260101_000000_${uuid().slice(0, 6)}`;
    const id = newId();
    let session = id;
    let opened: State | undefined;
    const waiting: ((state: State) => void)[] = [];
    /** The rows that the model is sent. */
    let context: { id: number; fields: Fields }[] = [];

    function write(change: (state: State, time: number) => void): void {
      const time = now().getTime() / 1000;
      waiting.push((state) => change(state, time));
      if (batched && waiting.length > 1) return;
      disk.run(() => {
        const isFirst = !opened;
        opened ??= openState(join(home, '.hermes'), layout);
        opened.db.transaction((state: State) => {
          if (isFirst) state.session({ id, cwd, started_at: time, system_prompt: HIDDEN });
          for (const each of waiting.splice(0, batched ? Infinity : 1)) each(state);
        })(opened);
      });
    }

    const insert = (state: State, fields: Fields) =>
      void context.push({ id: state.message({ ...fields, session_id: session }), fields });
    const add = (fields: Fields) => write((state, timestamp) => insert(state, { timestamp, ...fields }));
    const respond = (fields: Fields) =>
      add({ role: 'assistant', reasoning: HIDDEN, reasoning_details: HIDDEN, ...fields });

    function undo(turns: number): void {
      write(({ db }) => {
        const first = context.filter(({ fields }) => fields.api_content).at(-turns)?.id ?? 0;
        db.prepare('UPDATE messages SET active = 0 WHERE session_id = ? AND id >= ?').run(session, first);
        db.prepare('UPDATE sessions SET rewind_count = rewind_count + 1 WHERE id = ?').run(session);
        context = context.filter((row) => row.id < first);
      });
    }

    function compact(state: State, time: number): void {
      const { db } = state;
      // Neither cut parts a call from its results.
      const cut = (index: number): number => (context[index]?.fields.role === 'tool' ? cut(index + 1) : index);
      const isFirst = !context.some(({ fields }) => fields.content === SUMMARY);
      const headEnd = isFirst ? Math.min(cut(HEAD_ROWS), context.length - 1) : 0;
      const summaryAt = context.findLastIndex(({ fields }) => fields.content === SUMMARY);
      const head = context.slice(0, headEnd);
      const tail = context.slice(cut(Math.max(context.length - TAIL_ROWS, headEnd + 1, summaryAt + 1)));

      if (isSince(layout, '0.18')) {
        const retired = layout === 'late' ? (tail[0]?.id ?? Infinity) : Infinity;
        const archive = 'UPDATE messages SET active = 0, compacted = id < ? WHERE session_id = ? AND active = 1';
        db.prepare(archive).run(retired, session);
        db.prepare('UPDATE sessions SET message_count = 0 WHERE id = ?').run(session);
      } else {
        db.prepare("UPDATE sessions SET ended_at = ?, end_reason = 'compression' WHERE id = ?").run(time, session);
        const parent = session;
        session = newId();
        state.session({ id: session, parent_session_id: parent, started_at: time });
      }

      context = [];
      const summary = { fields: { role: 'user', content: SUMMARY, _compressed_summary: 1, timestamp: time } };
      for (const [index, { fields }] of [...head, summary, ...tail].entries()) {
        // A late build's tail is all that is left to show of those messages, so here it stays whole.
        const isPruned = fields.role === 'tool' && (layout !== 'late' || index < head.length);
        const content = isPruned ? '[Old tool output cleared to save context space]' : fields.content;
        insert(state, { ...fields, content, timestamp: layout === 'late' ? fields.timestamp : time + index / 1e6 });
      }
    }

    return {
      id,
      marksTurns: true,
      // Hermes replaces lone surrogates, which SQLite cannot store.
      prompt(typed) {
        const content = typed.toWellFormed();
        add({ role: 'user', content, api_content: `${content}<memory-context>${HIDDEN}</memory-context>` });
      },
      reply: (text) => respond({ content: text.toWellFormed(), finish_reason: 'stop' }),
      call(calls, text = '') {
        const stored = calls.map((call) => ({
          id: call.id,
          type: 'function',
          function: { name: 'terminal', arguments: JSON.stringify({ command: call.command }) },
        }));
        respond({ content: text.toWellFormed(), tool_calls: JSON.stringify(stored), finish_reason: 'tool_calls' });
      },
      result(call, output, failed) {
        const content = JSON.stringify({ output, exit_code: failed ? 1 : 0, error: null });
        add({ role: 'tool', tool_call_id: call, tool_name: 'terminal', content });
      },
      edit(call, edit) {
        const input = { mode: 'replace', path: edit.path, old_string: edit.before, new_string: edit.after };
        const stored = { id: call, type: 'function', function: { name: 'patch', arguments: JSON.stringify(input) } };
        respond({ content: '', tool_calls: JSON.stringify([stored]), finish_reason: 'tool_calls' });
        const content = JSON.stringify({ success: true, diff: patchOf(edit) });
        add({ role: 'tool', tool_call_id: call, tool_name: 'patch', content });
      },
      undo: isSince(layout, '0.16') ? undo : undefined,
      compact: () => write(compact),
      close: () => void opened?.db.close(),
    };
  };

/** Writes a session as Hermes 0.20 does. */
export const hermesWriter: CreateWriter = writerOf('0.20');

/** Writes as Hermes 0.20 does, a flush at a time, and compacts by itself after the 100th reply of every 250. */
export const compactingWriter: CreateWriter = (context) => {
  const writer = writerOf('0.20', { batched: true })(context);
  let replies = 0;
  return {
    ...writer,
    reply(text) {
      writer.reply(text);
      if (++replies % 250 === 100) writer.compact?.();
    },
  };
};
