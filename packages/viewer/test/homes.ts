import { cpSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { play, tempHome, writerContext } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';

/** Writes a session at the present time, and gives a function that adds to it. */
export function startSession(home, script, { createWriter = piWriter, now = () => new Date(), ...options } = {}) {
  const context = { ...writerContext(home, options), now };
  const writer = createWriter(context);
  const add = (...actions) => {
    play(writer, context, actions);
    context.disk.flush();
  };
  add(...script);
  return { add, writer };
}

export function homeOf(...fixtures) {
  const home = tempHome();
  for (const name of fixtures)
    cpSync(new URL(`../../../fixtures/${name}/home`, import.meta.url), home, { recursive: true });
  return home;
}

export function writePiSession(home, { id, cwd, version = 3, words }) {
  const folder = join(home, '.pi/agent/sessions', `--${cwd.slice(1).replaceAll('/', '-')}--`);
  const timestamp = '2026-01-01T00:00:00.000Z';
  const records = [
    { type: 'session', version, id, cwd, timestamp },
    { type: 'message', id: 'r1', parentId: null, timestamp, message: { role: 'user', content: words } },
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, `2026-01-01T00-00-00-000Z_${id}.jsonl`),
    records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  );
}

/** A Claude Code session of one turn, for the calls that a script cannot express. A call without `output` is running. */
export function writeClaudeTurn(home, { prompt = 'Go on', text = 'Working.', calls, at = new Date() }) {
  const sessionId = '00000000-0000-4000-8000-000000000001';
  const uses = calls.map(({ name, input }, index) => ({ type: 'tool_use', id: `c${index}`, name, input }));
  const results = calls.flatMap(({ output, isError, details }, index) => {
    const content = [{ type: 'tool_result', tool_use_id: `c${index}`, content: output, is_error: isError }];
    return output ? { type: 'user', message: { role: 'user', content }, toolUseResult: details } : [];
  });
  const billed = { model: 'claude-sonnet-4-6', usage: { input_tokens: 100_000, output_tokens: 10_000 } };
  const records = [
    { type: 'user', message: { role: 'user', content: prompt } },
    {
      type: 'assistant',
      message: { id: 'm1', role: 'assistant', ...billed, content: [{ type: 'text', text }, ...uses] },
    },
    ...results,
  ].map((record, index) => ({
    ...record,
    uuid: `r${index}`,
    parentUuid: index > 0 ? `r${index - 1}` : null,
    sessionId,
    cwd: '/shop',
    timestamp: at,
  }));
  const folder = join(home, '.claude/projects/-shop');
  mkdirSync(folder, { recursive: true });
  const path = join(folder, `${sessionId}.jsonl`);
  writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  utimesSync(path, at, at);
}
