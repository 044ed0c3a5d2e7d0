import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { claude } from '../src/index.ts';

export const ID = '11111111-1111-4111-8111-111111111111';

export const link = (uuid, parentUuid, fields = {}) => ({
  parentUuid,
  isSidechain: false,
  type: 'attachment',
  uuid,
  timestamp: '2026-01-01T00:00:00.000Z',
  cwd: '/home/dev/shop',
  sessionId: ID,
  ...fields,
});

export const user = (uuid, parent, content = uuid, fields = {}) =>
  link(uuid, parent, { type: 'user', message: { role: 'user', content }, ...fields });

export const assistant = (uuid, parent, block = { type: 'text', text: uuid }, message = {}) =>
  link(uuid, parent, {
    type: 'assistant',
    message: { id: `msg-${uuid}`, content: [block], stop_reason: 'end_turn', ...message },
  });

export const call = (uuid, parent, name = 'Bash', input = { command: 'ls' }) =>
  assistant(uuid, parent, { type: 'tool_use', id: `call-${uuid}`, name, input });

export const result = (uuid, parent, block = {}, fields = {}) =>
  user(uuid, parent, [{ type: 'tool_result', tool_use_id: `call-${parent}`, content: 'done', ...block }], fields);

/** Records as lines. A string or a buffer is written as it is. */
export const bytesOf = (records) =>
  Buffer.concat(
    records.map((each) =>
      Buffer.from(typeof each === 'string' || Buffer.isBuffer(each) ? each : `${JSON.stringify(each)}\n`),
    ),
  );

export function store(records, options = {}) {
  const home = tempHome();
  const put = (name, lines, project = '-home-dev-shop') => {
    const path = join(home, '.claude', 'projects', project, `${name}.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytesOf(lines));
    return path;
  };
  const reader = claude({ home, ...options });
  const path = records && put(ID, records);
  const texts = async (ref = ID) => (await readAll(reader, ref, { limit: 2 })).map((entry) => entry.text);
  return { home, reader, path, put, texts };
}
