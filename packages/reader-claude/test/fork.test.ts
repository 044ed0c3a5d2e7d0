import { fileURLToPath } from 'node:url';
import { turns } from '@turntail/core';
import { testFork } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { expect, test } from 'vitest';
import { claude } from '../src/index.ts';
import { forkAt } from '../src/native/index.ts';

const fixtures = new URL('../../../fixtures/claude/', import.meta.url);
const readerOf = (name) => claude({ home: fileURLToPath(new URL(`${name}/home`, fixtures)) });

testFork({ reader: claude, writer: claudeWriter, forkAt, fixtures });

test('gives every record to the new session, and continues no other', async () => {
  const reader = readerOf('continuation');
  const [{ id }] = (await reader.sessions()).sessions;
  const plan = await forkAt(reader, id, (await turns(reader, id)).turns[1].id);
  const lines = Buffer.from(plan.files[0].bytes).toString().trimEnd().split('\n');
  const marks = lines.map((line) => JSON.parse(line)).map(({ sessionId, sessionKind }) => sessionKind ?? sessionId);
  expect(new Set(marks)).toEqual(new Set([plan.id]));
});

test("refuses a subagent's session", async () => {
  const reader = readerOf('subagent');
  const { id } = (await reader.sessions({ subagents: true })).sessions.find(({ parent }) => parent);
  await expect(forkAt(reader, id, (await turns(reader, id)).turns[0].id)).rejects.toThrow(/Fork its parent/);
});
