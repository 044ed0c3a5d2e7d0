// Stores written line by line, for what a scripted conversation cannot say.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAll, tempHome } from '@turntail/testing';
import { kimi } from '../src/index.ts';
import { bucketOf } from '../src/locate.ts';

export const CWD = '/home/dev/shop';
export const header = (version = '1.5') => ({ type: 'metadata', protocol_version: version });
export const message = (fields) => ({ type: 'context.append_message', message: fields });
export const user = (text, origin = { kind: 'user' }) =>
  message({
    role: 'user',
    content: [text].flat().map((part) => (part.type ? part : { type: 'text', text: part })),
    origin,
  });
export const event = (type, fields) => ({ type: 'context.append_loop_event', event: { type, ...fields } });
export const begin = (uuid) => event('step.begin', { uuid });
export const say = (stepUuid, text) => event('content.part', { stepUuid, part: { type: 'text', text } });
export const call = (stepUuid, toolCallId, name = 'Bash', args = {}) =>
  event('tool.call', { stepUuid, toolCallId, name, args });
export const result = (toolCallId, output, isError?) =>
  event('tool.result', { toolCallId, result: { output, isError } });
export const turn = (name) => [user(name), begin(name), say(name, `${name}!`), event('step.end', { uuid: name })];
export const bareUndo = (count) => ({ type: 'context.undo', count });
export const triple = (turns, more = {}) => [
  { type: 'agent.switched', reason: 'undo', base: { branch: 'main', line: 1 }, turns, legacyUndoLine: 9, ...more },
  bareUndo(turns),
  { type: 'context.undone', turns },
];
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(`n${index}`));

/** Appends records, or raw text, to a file. */
export function append(path, lines) {
  mkdirSync(dirname(path), { recursive: true });
  const texts = lines.flat(2).map((line) => (typeof line === 'string' ? line : `${JSON.stringify(line)}\n`));
  appendFileSync(path, texts.join(''));
}

export function addSession(root, id, state = {}, { bucket = bucketOf(CWD), lines = [header(), turn(id)] } = {}) {
  const folder = join(root, 'sessions', bucket, id);
  const journal = join(folder, 'agents', 'main', 'wire.jsonl');
  append(journal, lines);
  writeFileSync(join(folder, 'state.json'), JSON.stringify({ id, cwd: CWD, updatedAt: 1, ...state }));
  return { folder, journal };
}

/** A store with one session, `s`, whose journal has these lines. */
export function storeOf(lines, options = {}) {
  const root = tempHome();
  const reader = kimi({ roots: [root], ...options });
  const texts = async () => (await readAll(reader, 's', { limit: 1 })).map((entry) => entry.text);
  return { root, reader, texts, ...addSession(root, 's', {}, { lines }) };
}
