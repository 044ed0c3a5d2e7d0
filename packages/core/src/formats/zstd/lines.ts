// The records of a text that has been expanded into memory.

import type { Scan } from '../../provider/scan.ts';
import type { Located, Range } from '../jsonl/any-journal.ts';
import type { JournalOptions } from '../jsonl/journal.ts';
import { parseLine } from '../jsonl/line.ts';

const NEWLINE = 0x0a;

type Decode<R> = JournalOptions<R>['decode'];

/** The records of a line that lies at an offset. */
export function recordsOf<R>(line: Buffer, offset: number, decode: Decode<R>, scan: Scan): Located<R>[] {
  const { pieces, fault } = parseLine(line, line.at(-1) === NEWLINE);
  if (fault) scan.note(fault);
  return pieces.flatMap(({ value, start, end }) => {
    const record = decode(value, scan);
    return record === undefined ? [] : [{ record, start: offset + start, end: offset + end }];
  });
}

/** The records of a range, newest first. With `containing`, only the lines that hold that text are parsed. */
export async function* recordsBackward<R>(
  text: Buffer,
  { start = 0, end }: Range,
  decode: Decode<R>,
  scan: Scan,
  containing?: string,
): AsyncGenerator<Located<R>> {
  for (let rest = text.subarray(start, end); rest.length > 0; ) {
    await scan.pause();
    const inside = containing ? rest.lastIndexOf(containing) : rest.length - 1;
    const lineStart = rest.subarray(0, Math.max(0, inside)).lastIndexOf(NEWLINE) + 1;
    scan.bytes += rest.length - lineStart;
    if (inside < 0) return;
    const line = rest.subarray(lineStart, rest.indexOf(NEWLINE, inside) + 1 || rest.length);
    for (const located of recordsOf(line, start + lineStart, decode, scan).reverse()) yield located;
    rest = rest.subarray(0, lineStart);
  }
}

/** The lines of a text that comes in pieces, each with its offset. No more is taken than the lines need. */
export async function* linesOf(
  pieces: AsyncIterable<Uint8Array> | Uint8Array[],
): AsyncGenerator<[line: Buffer, offset: number]> {
  const begun: Uint8Array[] = [];
  let offset = 0;
  for await (let piece of pieces) {
    for (let cut = piece.indexOf(NEWLINE) + 1; cut > 0; cut = piece.indexOf(NEWLINE) + 1) {
      const line = Buffer.concat([...begun.splice(0), piece.subarray(0, cut)]);
      yield [line, offset];
      offset += line.length;
      piece = piece.subarray(cut);
    }
    if (piece.length > 0) begun.push(piece);
  }
  if (begun.length > 0) yield [Buffer.concat(begun), offset];
}
