// An undo always lies after what it removes, and counts turns. So the branch is found from the end of a journal,
// without the line numbers by which Kimi itself finds it.
import { HistoryError } from '@turntail/core';
import type { Journal, Located } from '@turntail/core/jsonl';
import type { Position, Scan } from '@turntail/core/provider';
import { isAnchor } from './messages.ts';
import type { KimiRecord } from './records.ts';
import { checkOpen, damaged, strict } from './refusals.ts';

type Switch = Extract<KimiRecord, { type: 'agent.switched' }>;

/** The records that no undo has removed, newest first. A walk can be resumed before any of them. */
export async function* activeBranch(
  journal: Journal<KimiRecord>,
  scan: Scan,
  from?: Position,
): AsyncGenerator<Located<KimiRecord>> {
  /** How many turns each undo has still to remove, the innermost last. */
  const undos: number[] = [];
  /** The count of a `context.undone` whose undo is still ahead. */
  let announced: number | undefined;
  let later: KimiRecord | undefined;
  let hasContext = from !== undefined;
  let hasCopies = false;

  function undo(turns: number): void {
    if ((announced ?? turns) !== turns) throw miscounted();
    announced = undefined;
    checkOpen(undos.push(turns), 'nested undos');
  }

  for await (const located of journal.backward(strict(scan), { end: from?.at })) {
    const { record } = located;
    if (record.type === 'agent.switched') {
      checkBase(record, located.start);
      // A switch and the `context.undo` after it are one undo. Kimi also obeys a switch that a crash left alone.
      if (later?.type !== 'context.undo') undo(record.turns);
      else if (later.count !== record.turns) throw miscounted();
    } else if (record.type === 'context.undo') undo(record.count);
    else if (record.type === 'copy') hasCopies = true;
    else if (record.type !== 'bookkeeping') {
      if (announced !== undefined) throw damaged('the end of an undo without its start');
      hasContext ||= record.type === 'context.append_message' || record.type === 'step.begin';
      if (record.type === 'context.apply_compaction' || record.type === 'context.clear') undos.length = 0;

      if (record.type === 'context.undone') announced = record.turns;
      else if (undos.length === 0) yield located;
      else if (record.type === 'context.append_message' && isAnchor(record.message)) {
        const left = (undos.pop() ?? 1) - 1;
        if (left > 0) undos.push(left);
      }
    }
    later = record;
  }
  if (hasCopies && !hasContext) throw onlyCopies();
}

/** Lines are not counted, but a switch names its own, and every line before it takes at least a byte. */
function checkBase({ base, legacyUndoLine = Infinity }: Switch, offset: number): void {
  const ownLine = Math.min(legacyUndoLine - 1, offset + 1);
  if (base.line >= ownLine) throw damaged('an undo whose base is not before it');
}

const miscounted = (): HistoryError => damaged('an undo whose records disagree on its count');

const onlyCopies = (): HistoryError =>
  new HistoryError(
    'unsupported_format',
    'This Kimi Code journal has only human-engine records, which do not show what was undone. Open it in Kimi Code.',
  );
