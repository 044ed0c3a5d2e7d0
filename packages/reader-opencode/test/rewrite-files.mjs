// The agent's side: copies a storage folder one file at a time, in the order that the records were made. As the agent does, it
// empties each file before it writes it, and writes a text or a call once unfinished and then again.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [from, to] = process.argv.slice(2);
const placeOf = (name) => (name.startsWith('session') ? '' : basename(name).slice(4));
const names = readdirSync(from, { recursive: true }).filter((name) => name.endsWith('.json'));

async function rewrite(path, record) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  await sleep(3);
  writeFileSync(path, JSON.stringify(record, null, 2));
  await sleep(3);
}

for (const name of names.sort((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1))) {
  const record = JSON.parse(readFileSync(join(from, name), 'utf8'));
  if (record.type === 'tool') await rewrite(join(to, name), { ...record, state: { status: 'running', input: {} } });
  if (record.type === 'text') await rewrite(join(to, name), { ...record, text: record.text.slice(0, 1) });
  await rewrite(join(to, name), record);
}
