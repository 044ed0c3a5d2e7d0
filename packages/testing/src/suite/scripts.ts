// Random conversations.
import fc from 'fast-check';
import { type Action, compact, edit, prompt, reply, tool, undo } from '../script/index.ts';

const awkward = fc.constantFrom(
  '"',
  '\\',
  '\n',
  '\t',
  '{',
  '}',
  '\u2028',
  '\ud83d',
  'é',
  '😀',
  '語',
  '\x1b[31m',
  '\\u0041',
);
const words = fc.string({ unit: fc.oneof(fc.constantFrom(...'abc xyz'), awkward), maxLength: 16 });
const text = fc.oneof(
  { arbitrary: words, weight: 5 },
  fc.tuple(words, fc.integer({ min: 1, max: 300 })).map(([unit, times]) => unit.repeat(times)),
);
const call = fc.record({ command: text, output: text, failed: fc.boolean() });
const turn = fc.record({
  prompt: text,
  undoes: fc.constantFrom(0, 0, 0, 1, 1, 2, 5),
  batches: fc.array(fc.array(call, { minLength: 1, maxLength: 3 }), { maxLength: 3 }),
  edits: fc.array(fc.record({ before: text, after: text }), { maxLength: 2 }),
  ending: fc.constantFrom('reply', 'reply', 'reply', 'compact', 'killed', 'nothing'),
  reply: text,
});

/** Conversations that a writer with these abilities can write. Every text starts with a label that no other has. */
export function scripts(abilities: { undo: boolean; compact: boolean; edit?: boolean }): fc.Arbitrary<Action[]> {
  return fc.array(turn, { minLength: 1, maxLength: 7 }).map((turns) => {
    const script: Action[] = [];
    let labels = 0;
    let undoable = 0;
    const label = (body: string) => `T${labels++}T ${body}.`;

    for (const each of turns) {
      const undone = abilities.undo ? Math.min(each.undoes, undoable) : 0;
      script.push(undone ? undo(undone, label(each.prompt)) : prompt(label(each.prompt)));
      undoable += 1 - undone;
      for (const batch of each.batches) {
        script.push(tool(...batch.map((one) => ({ ...one, command: label(one.command), output: label(one.output) }))));
      }
      for (const [index, { before, after }] of (abilities.edit ? each.edits : []).entries()) {
        script.push(edit(`src/file${index}.ts`, label(before), label(after)));
      }
      if (each.ending === 'killed') script.push(tool({ command: label('sleep') }));
      if (each.ending === 'reply' || each.ending === 'compact') script.push(reply(label(each.reply)));
      if (each.ending === 'compact' && abilities.compact) {
        script.push(compact());
        undoable = 0;
      }
    }
    return script;
  });
}

/** The labels in some texts. */
export const labelsIn = (value: unknown): Set<string> => new Set(JSON.stringify(value).match(/T\d+T/g));

/** So many turns of a prompt, a command and a reply. */
export const plainTurns = (count: number, first = 1): Action[] =>
  Array.from({ length: count }, (_, index) => first + index).flatMap((number) => [
    prompt(`Question ${number}`),
    tool({ command: `echo ${number}`, output: `Output ${number}` }),
    reply(`Answer ${number}`),
  ]);
