import { expect, test } from 'vitest';
import { isAlive } from '../src/client/index.ts';

test.each([
  [{ activity: 'working' }, 0.9, true],
  [{ activity: 'working' }, 1.1, false],
  [{ activity: 'waiting' }, 71, true],
  [{ activity: 'waiting' }, 73, false],
  [{ activity: 'working', running: true }, 500, true],
  [{ activity: 'idle', running: false }, 0, false],
  [undefined, 1.1, false],
])('a session with the card %j, after %d hours of silence, is alive: %s', (latest, hours, expected) => {
  expect(isAlive({ latest, updatedAt: new Date(0).toISOString() }, hours * 3_600_000)).toBe(expected);
});
