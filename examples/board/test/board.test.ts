import { prompt, reply, stage } from '@turntail/testing';
import { writerFor } from '@turntail/writers';
import { createFeed, createHistory } from 'turntail';
import { expect, test, vi } from 'vitest';
import { showBoard } from '../src/board.ts';

test('moves a card from working to done, and notifies once', async () => {
  const subject = { reader: (options) => createHistory(options).reader('claude'), writer: writerFor('claude') };
  const { reader, write } = stage(subject, [prompt('Fix the\x07cart')]);
  const feed = createFeed({ intervalMs: 10 });
  const written = [];
  const shown = showBoard(feed.sessions(reader(), { latest: true }), { write: (text) => written.push(text) });
  const until = (text) => vi.waitFor(() => expect(written.join('')).toContain(text), { timeout: 60_000 });

  try {
    await until('Needs you\nWorking\n  claude: Fix the cart\nDone\n');
    write([reply('Fixed.')]);
    await until('Working\nDone\n  claude: Fix the cart (finished) > Fixed.\n');
  } finally {
    feed.close();
  }
  await shown;
  expect(written.filter((text) => text.includes('\x07'))).toEqual(['\x1b]9;finished: Fix the cart\x1b\\\x07']);
});
