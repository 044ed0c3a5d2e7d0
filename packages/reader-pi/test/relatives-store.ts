import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempHome } from '@turntail/testing';

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const say = (role, content, more = {}) => ({ type: 'message', message: { role, content, ...more } });

/** Writes session `s` under an agent's folder. Records get the ids r0, r1…, and follow each other unless they say not. */
export function relativeStore(agent, records, { first = [], header = {}, home = tempHome(), id = 's' } = {}) {
  const path = join(home, agent, 'sessions', '--shop--', `2026-01-01T00-00-00-000Z_${id}.jsonl`);
  const timestamp = '2026-01-01T00:00:00.000Z';
  let count = 0;
  const link = (record) => ({ type: '', id: `r${count}`, parentId: count++ ? `r${count - 2}` : null, ...record });
  const append = (...more) => appendFileSync(path, lines(more.map(link)));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, lines([...first, { type: 'session', version: 3, id, timestamp, cwd: '/shop', ...header }]));
  append(...records);
  return { home, path, append };
}
