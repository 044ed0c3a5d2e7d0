import { basename, dirname, join } from 'node:path';
import type { Abortable, Reader, SessionRef } from '@turntail/core';
import { filesUnder } from '@turntail/core/jsonl';
import { createScan, type ForkPlan, openToFork, sourceOf, toJson } from '@turntail/core/native';
import { createZstdMemory, storedFrame } from '@turntail/core/zstd';
import { isCompressed } from './log.ts';
import { readSeed } from './seed.ts';

export type { ForkPlan, PlannedFile } from '@turntail/core/native';

/**
 * Plans a new session that holds this one's events through the end of a finished turn, as dsh's own fork does.
 * Nothing is written. The file holds the hidden records too, such as the system prompt, so it is not for a browser.
 */
export async function forkAt(
  reader: Reader,
  ref: SessionRef,
  turnId: string,
  options: Abortable = {},
): Promise<ForkPlan> {
  const session = await openToFork('dsh', reader, ref, turnId, options);
  const [source = ''] = session.paths;
  const { recordBytes } = sourceOf(reader).bounds;
  const access = { files: filesUnder(), recordBytes, memory: createZstdMemory(recordBytes) };
  const { header, version, events, length } = await readSeed(source, turnId, access, createScan(options.signal));

  const id = `session-${crypto.randomUUID()}`;
  const time = Date.now();
  // From format 2 on, the marker says where the inherited events end, and no longer the header.
  const [seeding, data] = version < 2 ? [{ seedLength: length }, {}] : [{ isSeeded: true }, { inherited: true }];
  const own = { id, createdAt: time, parentSession: session.id, origin: undefined, delegationDepth: 0, ...seeding };
  const lines = [
    toJson({ ...header, ...own }),
    ...events,
    JSON.stringify({ type: 'session/end-seed', seq: length, time, data }),
  ];

  const parts: Buffer[] = [];
  for (const line of lines) {
    const bytes = Buffer.from(`${line}\n`);
    parts.push(isCompressed(source) ? await storedFrame(bytes) : bytes);
  }
  const path = join(dirname(dirname(source)), id, basename(source));
  return { id, files: [{ path, bytes: Buffer.concat(parts) }] };
}
