import { expect, test } from 'vitest';
import { labelledOutput } from '../src/provider/labelled-output.ts';

const END = 'Signal: (none)\nProcess Group PGID: 7';

test.each([
  [`Command: a\nOutput: b\nDirectory: (root)\nOutput: c\nError: (none)\nExit Code: 2\n${END}`, 'c', 2, true],
  [`Directory: (root)\nOutput: (empty)\nError: (none)\nExit Code: 0\n${END}\n\nAdvice for the model`, '', 0, false],
  [
    `Output: Exit Code: 1\nc\nError: spawn failed\nExit Code: (none)\n${END}`,
    'Exit Code: 1\nc\nError: spawn failed',
    undefined,
    false,
  ],
  ['Output: c\nBackground PIDs: 8, 9\nProcess Group PGID: 7', 'c', 0, false],
  ['Output: c\nSignal: 9\nProcess Group PGID: 7', 'c', undefined, true],
  ['Output: cut short', 'cut short', undefined, false],
])('takes %j apart', (result, output, exitCode, hasFailed) => {
  expect(labelledOutput(result)).toEqual({ output, exitCode, hasFailed });
});

test('leaves a result of another form alone', () => {
  expect(labelledOutput('Command moved to background (PID: 7).')).toBeUndefined();
});
