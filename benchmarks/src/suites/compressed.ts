// How the cost of the newest page grows for stores in zstd, which cannot be read from their end.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_BOUNDS } from '@turntail/core';
import { dshWriterOf } from '@turntail/writers/dsh';
import { toFrame } from '@turntail/writers/zstd';
import { createHistory, type Reader } from 'turntail';
import { LAST_REPLY } from '../landmarks.ts';
import { interleaved, wallMs } from '../measure.ts';
import { MIB, type SyntheticSession, writeLargeSession } from '../stores.ts';
import type { Suite } from '../suite.ts';

const ROUNDS = 15;

/** Each store, and the largest size in MiB that it is written at: Codex's before compression, and dsh's after. */
const STORES: Record<string, { most: number; write(home: string, bytes: number): SyntheticSession }> = {
  codex: { most: DEFAULT_BOUNDS.recordBytes / MIB - 4, write: writeCompressedRollout },
  dsh: { most: 100, write: (home, bytes) => writeLargeSession('dsh', home, bytes, dshWriterOf(4, toFrame)) },
};

function writeCompressedRollout(home: string, bytes: number): SyntheticSession {
  const session = writeLargeSession('codex', home, bytes);
  for (const name of readdirSync(home, { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.jsonl')) continue;
    writeFileSync(join(home, `${name}.zst`), toFrame(readFileSync(join(home, name))));
    rmSync(join(home, name));
  }
  return session;
}

const newestPage = (reader: Reader, id: string) =>
  wallMs(
    () => reader.page(id, { limit: 50 }),
    ({ entries }) => assert.deepEqual([entries.length, entries.at(-1)?.text], [50, LAST_REPLY]),
  );

export const compressed: Suite = async function* ({ providers, sizes, folder, progress }) {
  for (const [provider, { most, write }] of Object.entries(STORES)) {
    if (!providers.includes(provider)) continue;
    const mibs = sizes.map((size) => Math.min(size, most));
    const sessions = mibs.map((size, index) => {
      progress(`Writing a compressed ${provider} session of ${size} MiB`);
      return write(join(folder, `${provider}-${index}`), size * MIB);
    });

    for (const isFirst of [true, false]) {
      const candidates = sessions.map(({ home, id }) => {
        const open = () => createHistory({ home }).reader(provider);
        const kept = open();
        return () => newestPage(isFirst ? open() : kept, id);
      });
      const [small = 0, large = 0] = await interleaved(candidates, ROUNDS);
      const work = `newest 50 entries, ${isFirst ? "a reader's first call" : 'later calls'}`;
      yield { provider, work, MiB: mibs.join(' and '), 'small, ms': small, 'large, ms': large, ratio: large / small };
    }
  }
};
