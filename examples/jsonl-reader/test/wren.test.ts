import { join } from 'node:path';
import { type CreateWriter, HIDDEN, testReader } from '@turntail/testing';
import { wren } from '../src/wren.ts';

/** Writes a session as Wren would, with `HIDDEN` wherever it keeps what the person never saw. */
const writer: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const write = (record: object) =>
    disk.append(join(home, '.wren', `${id}.jsonl`), `${JSON.stringify({ ...record, time: now() })}\n`);
  let isStarted = false;

  return {
    id,
    prompt(text) {
      if (!isStarted) write({ type: 'start', cwd, instructions: HIDDEN });
      isStarted = true;
      write({ type: 'prompt', text });
    },
    reply: (text) => write({ type: 'reply', text, thoughts: HIDDEN, calls: [] }),
    call(scripted) {
      const calls = scripted.map(({ id, command }) => ({ id, tool: 'shell', args: { command } }));
      write({ type: 'reply', text: '', calls });
    },
    result: (call, output, failed) => write({ type: 'result', call, output, ok: !failed }),
  };
};

testReader({ reader: wren, writer });
