import { piWriter } from '@turntail/writers/pi';
import { expect, test } from 'vitest';
import { pi } from '../../reader-pi/src/index.ts';
import { follow, prompt, stage } from '../src/index.ts';

const subject = { reader: pi, writer: piWriter };

test('settle fails when neither the feed nor a cold read can open the session', async () => {
  const viewer = follow(stage(subject).reader(), 'missing');
  await expect(viewer.settle()).rejects.toMatchObject({ code: 'not_found' });
});

test('settle accepts the failure that a test expects, and no other', async () => {
  const viewer = follow(stage(subject).reader(), 'missing');
  await viewer.settle({ failsWith: 'not_found' });
  await expect(viewer.settle({ failsWith: 'corrupt' })).rejects.toThrow('corrupt');
});

test('settle fails when an expected failure does not happen', async () => {
  const { id, reader } = stage(subject, [prompt('Hi')]);
  await expect(follow(reader(), id).settle({ failsWith: 'not_found' })).rejects.toThrow('instead of rejecting');
});
