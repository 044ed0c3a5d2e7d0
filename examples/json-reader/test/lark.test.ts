import { existsSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { type CreateWriter, HIDDEN, testReader } from '@turntail/testing';
import { lark } from '../src/lark.ts';

/** Writes a session as Lark would: each change empties the file, and then writes all of it again. */
const writer: CreateWriter = ({ home, cwd, disk, uuid, now }) => {
  const id = uuid();
  const path = join(home, '.lark', `${id}.json`);
  const session = { cwd, createdAt: now(), messages: [], instructions: HIDDEN };

  function save() {
    disk.run(() => existsSync(path) && truncateSync(path));
    disk.append(path, JSON.stringify(session, null, 2));
  }

  function add(message: object) {
    session.messages.push({ ...message, id: uuid(), time: now() });
    save();
  }

  return {
    id,
    prompt: (text) => add({ type: 'prompt', text }),
    reply: (text) => add({ type: 'reply', text, thoughts: HIDDEN, calls: [] }),
    call(scripted) {
      const calls = scripted.map(({ id, command }) => ({ id, tool: 'shell', args: { command } }));
      add({ type: 'reply', text: '', calls });
    },
    result(id, output, failed) {
      const call = session.messages.flatMap(({ calls = [] }) => calls).find((call) => call.id === id);
      Object.assign(call, { output, ok: !failed });
      save();
    },
    undo(turns) {
      const prompts = session.messages.filter(({ type }) => type === 'prompt');
      session.messages.splice(session.messages.indexOf(prompts.at(-turns)));
      save();
    },
  };
};

testReader({ reader: lark, writer });
