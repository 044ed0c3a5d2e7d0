// Text by the columns that it takes in a terminal: two for a Chinese character, and none for an accent.
// The library takes longer to load than a page takes to read, so import this file only when a layout is needed.
import stringWidth from 'string-width';

const graphemes = new Intl.Segmenter();

/** The columns that a line takes. Colours take none. */
export const widthOf = (line: string): number => stringWidth(line);

/** A line with no colours, in at most this many columns. An ellipsis marks the end that was cut. */
export function truncate(line: string, columns: number, position: 'start' | 'end' = 'end'): string {
  if (columns < 1) return '';
  let room = columns;
  let kept = '';
  let withEllipsis = '…';
  for (const { segment } of position === 'end' ? graphemes.segment(line) : [...graphemes.segment(line)].reverse()) {
    room -= widthOf(segment);
    if (room < 0) return withEllipsis;
    kept = position === 'end' ? kept + segment : segment + kept;
    if (room > 0) withEllipsis = position === 'end' ? `${kept}…` : `…${kept}`;
  }
  return line;
}

/** The width of each column's widest cell. */
export function columnWidths(rows: readonly (readonly string[])[]): number[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  return widths;
}

/** A cell with spaces added at one end, so that it takes this many columns. */
export function pad(cell: string, columns = 0, position: 'start' | 'end' = 'end'): string {
  const spaces = ' '.repeat(Math.max(0, columns - widthOf(cell)));
  return position === 'end' ? cell + spaces : spaces + cell;
}
