import { expect, test } from 'vitest';
import { parsePatch, tokensByLine } from '../src/code/patch.ts';

const plain = (text) => [{ text }];

function markedIn(hunk) {
  const [lines] = parsePatch(`@@ -1,9 +1,9 @@\n${hunk}\n`);
  const tokens = tokensByLine(lines, plain);
  return lines
    .slice(1)
    .map((line) => (tokens.get(line) ?? []).map(({ text, isChanged }) => (isChanged ? `[${text}]` : text)).join(''));
}

test('splits a patch at its headers, and not at a line that looks like one', () => {
  const patch =
    '--- a\n+++ a\n@@ -7,2 +7,2 @@\n same\r\n--- note\n+++ sum\n--- b\n+++ /dev/null\n--- /dev/null\n+++ c\n@@ -0,0 +1 @@\n+new\n';
  expect(
    parsePatch(patch).map((lines) => lines.slice(1).map(({ number, sign, text }) => `${number}${sign}${text}`)),
  ).toEqual([['7 same', '8--- note', '8+++ sum'], [], ['1+new']]);
});

test('marks the words in which a line differs from the one that it became', () => {
  expect(markedIn('-tax = 20 😀\n+// A new remark\n+tax = 25 😀')).toEqual([
    'tax = [20] 😀',
    '// A new remark',
    'tax = [25] 😀',
  ]);
});

test('marks neighbouring changes as one', () => {
  expect(markedIn('-const total = a.b c;\n+const total = x.y z;')).toEqual([
    'const total = [a.b c];',
    'const total = [x.y z];',
  ]);
});

test('marks nothing in lines that have little in common, or that a line of context parts', () => {
  expect(markedIn('-return total;\n+throw error;')).toEqual(['return total;', 'throw error;']);
  expect(markedIn('-tax = 20\n same\n+tax = 25')).toEqual(['tax = 20', 'same', 'tax = 25']);
});
