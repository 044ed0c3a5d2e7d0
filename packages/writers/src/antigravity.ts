import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { type Conversation, createConversation, type Fields } from './antigravity-store.ts';
import { hunkOf } from './patch.ts';

const [RUNNING, DONE, GENERATING] = [2, 3, 8];

/** Writes a conversation as Antigravity 1.4 is described to: each step is added unfinished, then updated in place. */
export const antigravityWriter: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const running = new Map<string, (status: number, body: Fields) => void>();
  let conversation: Conversation | undefined;
  let count = 0;

  /** Takes the next index, and gives the function that writes the step there. */
  function step(type: number, metadata: Fields): (status: number, body: Fields) => void {
    const [index, created] = [count++, { 1: now().getTime() / 1000 }];
    return (status, body) =>
      disk.run(() => {
        conversation ??= createConversation(home, id, {
          2: created,
          6: id,
          7: `file:///${encodeURI(cwd.replaceAll('\\', '/').replace(/^\//, ''))}`,
        });
        conversation.put(index, { 1: type, 4: status, 5: { 1: created, ...metadata }, ...body });
      });
  }

  function respond(text: string, calls: Fields[]): void {
    const write = step(15, { 3: 2, 9: { 2: 12, 3: 56, 5: 400 } });
    write(GENERATING, { 20: { 1: text.slice(0, 1), 3: HIDDEN } });
    write(DONE, { 20: { 1: text, 3: HIDDEN, 4: HIDDEN, 7: calls, 8: text } });
  }

  return {
    id,
    marksTurns: true,
    prompt(text) {
      step(14, { 3: 4 })(DONE, { 19: { 2: text, 3: { 1: text }, 12: { 1: HIDDEN } } });
      step(101, { 3: 5 })(DONE, { 114: { 1: HIDDEN } });
    },
    reply: (text) => respond(text, []),
    call(calls, text = '') {
      const stored = calls.map((call) => ({
        1: call.id,
        2: 'run_command',
        3: JSON.stringify({ CommandLine: call.command }),
        7: HIDDEN,
      }));
      respond(text, stored);
      for (const call of stored) {
        const write = step(132, { 3: 2, 4: call });
        write(RUNNING, {});
        running.set(call[1], write);
      }
    },
    result(call, output, failed) {
      const text = `Created At: 1\nCompleted At: 2\n\nThe command exited with code ${Number(failed)}.\nOutput:\n${output}`;
      running.get(call)?.(DONE, { 140: { 2: { 1: text, 7: HIDDEN } } });
      running.delete(call);
    },
    edit(callId, edit) {
      const input = { TargetFile: `${cwd}/${edit.path}`, TargetContent: edit.before, ReplacementContent: edit.after };
      const call = { 1: callId, 2: 'replace_file_content', 3: JSON.stringify(input) };
      respond('', [call]);
      const text = `Changes were made. If relevant, proactively run terminal commands ${HIDDEN}\n[diff_block_start]\n${hunkOf(edit)}[diff_block_end]`;
      step(132, { 3: 2, 4: call })(DONE, { 140: { 2: { 1: text } } });
    },
    compact: () => step(23, { 3: 5 })(DONE, { 30: { 5: HIDDEN, 19: HIDDEN } }),
    close: () => void conversation?.db.close(),
  };
};
