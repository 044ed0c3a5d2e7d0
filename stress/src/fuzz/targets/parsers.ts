// The parsers that need no store. Each is called directly, which is hundreds of times quicker than through a reader.
import assert from 'node:assert';
import { copyFileSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createScan } from '@turntail/core/internal';
import Sqlite from 'better-sqlite3';
import { parseLine } from '../../../../packages/core/src/formats/jsonl/line.ts';
import { expand, join as joinPieces } from '../../../../packages/core/src/formats/zstd/expand.ts';
import { type Compressed, type Frame, frameAt } from '../../../../packages/core/src/formats/zstd/frames.ts';
import { decodeHeader, decodeStep } from '../../../../packages/reader-antigravity/src/records.ts';
import { classify, filesRead } from '../../../../packages/trace/src/commands.ts';
import { pathsIn, pathsListed, pathsPatched } from '../../../../packages/trace/src/scrape.ts';
import { segmentsOf } from '../../../../packages/trace/src/shell.ts';
import { mutateBytes } from '../bytes.ts';
import { filesIn } from '../fixtures.ts';
import type { Target } from '../target.ts';

const textsOf = (pattern: RegExp): string[] => filesIn(pattern).map((path) => readFileSync(path, 'utf8'));

/** Torn and glued lines. Whatever is saved from one must be what its bytes say. */
export const lines: Target = () => {
  const samples = textsOf(/\.jsonl$/).flatMap((text) => text.split('\n').filter(({ length }) => length < 2000));
  return (random, attempt) => {
    const line = mutateBytes(
      Buffer.from(`${random.pick(samples)}${random.pick(['', random.pick(samples)])}\n`),
      random,
    );
    return attempt(() => {
      const { pieces } = parseLine(line, random.below(4) > 0);
      for (const { value, start, end } of pieces)
        assert.deepStrictEqual(value, JSON.parse(line.toString('utf8', start, end)));
      return pieces[0];
    });
  };
};

const inMemory = (bytes: Buffer): Compressed => ({
  path: 'memory',
  size: bytes.length,
  read: (start, end) => bytes.subarray(start, end),
});

function* framesOf(file: Compressed): Generator<Frame> {
  for (let frame = frameAt(file, 0); frame; frame = frameAt(file, frame.end)) yield frame;
}

/** Zstandard frames: their layout, their blocks and their checksums. */
export const zstd: Target = () => {
  const samples = filesIn(/\.zstd?$/)
    .map((path) => readFileSync(path))
    .flatMap((bytes) => [...framesOf(inMemory(bytes))].map(({ start, end }) => bytes.subarray(start, end)));
  return (random, attempt) => {
    const file = inMemory(mutateBytes(Buffer.concat([random.pick(samples), random.pick(samples)]), random));
    return attempt(async () => {
      const text = await joinPieces(expand(file, framesOf(file), 2 ** 20, createScan()));
      return text.length > 0 ? text : undefined;
    });
  };
};

/** Antigravity's steps and headers, in protobuf's wire format. */
export const protobuf: Target = (folder) => {
  const samples = filesIn(/antigravity.*conversations.*\.db$/).flatMap((path) => {
    const copy = join(folder, basename(path));
    copyFileSync(path, copy);
    const db = new Sqlite(copy);
    const query = 'SELECT step_payload FROM steps UNION ALL SELECT data FROM trajectory_metadata_blob';
    const blobs = db.prepare(query).pluck().all().filter(Buffer.isBuffer);
    db.close();
    return blobs;
  });
  return (random, attempt) => {
    const bytes = mutateBytes(random.pick(samples), random);
    return attempt(() => decodeHeader(bytes) && decodeStep(bytes));
  };
};

const SHELL_SYNTAX = [
  ...`$( ) \${ } (( [[ ]] \` ' " \\ <( <<E <<-'E' >& > | && ; # $' a=( =~ ! .. a/b.c:1`.split(' '),
  ...['\n', '\nE\n', 'bash -c ', 'case a in ', 'if ', ' then ', 'for a in ', 'f() { ', '\n*** Update File: '],
];

/** Shell commands, and the paths that a trace takes from free text. */
export const shell: Target = () => {
  const samples = textsOf(/\.jsonl$/).flatMap((text) =>
    Array.from(text.matchAll(/"command":("(?:[^"\\]|\\.){1,500}")/g), ([, json = '']): string => JSON.parse(json)),
  );
  return (random, attempt) => {
    let script = random.pick(samples);
    for (let count = 1 + random.below(8); count > 0; count--) {
      const at = random.below(script.length + 1);
      const piece = random.pick(random.pick([SHELL_SYNTAX, SHELL_SYNTAX, samples]));
      script = script.slice(0, at) + piece.repeat(random.below(500) ? 1 : 5000) + script.slice(at);
    }
    return attempt(() => {
      const segments = segmentsOf(script);
      return [classify(segments), segments.map(filesRead), pathsIn(script), pathsListed(script), pathsPatched(script)];
    });
  };
};
