import { expect, test } from 'vitest';
import { isoTime } from '../src/encoding/time.ts';

test.each([2024, 2026])('gives every day of %i, and every day that it lacks, as a Date does', (year) => {
  const padded = (number) => String(number).padStart(2, '0');
  for (let month = 0; month <= 13; month++) {
    for (let day = 0; day <= 32; day++) {
      const time = `${year}-${padded(month)}-${padded(day)}T09:30:00.000Z`;
      expect(isoTime(time)).toBe(new Date(time).toJSON() ?? undefined);
    }
  }
});
