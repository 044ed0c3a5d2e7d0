import { type Entry, type Reader, type TextRequest, turns } from '@turntail/core';
import { expect, test } from 'vitest';
import { collect, follow, readAll } from '../reading.ts';
import { edit, prompt, reply, tool } from '../script/index.ts';
import { abilitiesOf, type ReaderSubject, stage } from './subject.ts';

/** Like a private key, it has many lines, is longer than a title, and is known only by both of its ends. */
const SECRET = `BEGIN KEY ${'KEYBODY 0123456789 abcdefghijklmnopqrstuvwxyz\n'.repeat(60)}END KEY`;
const redact = (text: string): string => text.replace(/BEGIN KEY.*?END KEY/gs, '[gone]');

/** Adds the test that a secret leaves by no way out, however it is clipped. */
export function testRedaction(subject: ReaderSubject): void {
  test.each([{}, { textBytes: 40, toolInputBytes: 40, toolOutputBytes: 40, diffBytes: 60 }])(
    'redacts a secret on every way out, with the bounds %j',
    async (bounds) => {
      const { id, reader: open } = stage(subject, [
        prompt(`${SECRET} is my key`),
        tool({ command: `echo ${SECRET}`, output: `Got ${SECRET}` }),
        ...(abilitiesOf(subject).edit ? [edit('key.pem', 'None yet', SECRET)] : []),
        reply(`Saved ${SECRET}`),
      ]);
      const plain = JSON.stringify(await everythingFrom(open({ bounds }), id));
      expect(plain).toContain('KEYBODY');
      const redacted = JSON.stringify(await everythingFrom(open({ bounds, redact }), id));
      expect(redacted).not.toContain('KEYBODY');
      expect(redacted).toContain('[gone] is my key');
    },
  );
}

async function everythingFrom(reader: Reader, id: string): Promise<unknown[]> {
  const viewer = follow(reader, id);
  await viewer.settle();
  viewer.subscription.close();
  const entries = await readAll(reader, id);
  const whole = await collect(reader.entries(id, { whole: true }));
  const texts = await Promise.all(entries.flatMap(textsOf).map((request) => reader.text(id, request)));
  return [
    entries,
    whole,
    texts,
    viewer.updates,
    await turns(reader, id),
    await reader.sessions(),
    await reader.session(id),
  ];
}

function textsOf(entry: Entry): TextRequest[] {
  const calls = entry.role === 'assistant' ? entry.tools : [];
  const parts = ['output', 'input', 'diff'] as const;
  return [
    { entry: entry.id },
    ...calls.flatMap(({ id }) => parts.map((part) => ({ entry: entry.id, tool: id, part }))),
  ];
}
