import { fileURLToPath } from 'node:url';
import { turns } from '@turntail/core';
import { testFork } from '@turntail/testing';
import { piWriter } from '@turntail/writers/pi';
import { expect, test } from 'vitest';
import { pi } from '../src/index.ts';
import { forkAt } from '../src/native/index.ts';

const fixtures = new URL('../../../fixtures/pi/', import.meta.url);

testFork({ reader: pi, writer: piWriter, forkAt, fixtures });

test('refuses a session whose records have no ids', async () => {
  const reader = pi({ home: fileURLToPath(new URL('field-v1-linear/home', fixtures)) });
  const [{ id }] = (await reader.sessions()).sessions;
  const [first] = (await turns(reader, id)).turns;
  await expect(forkAt(reader, id, first.id)).rejects.toMatchObject({ code: 'unsupported_format' });
});
