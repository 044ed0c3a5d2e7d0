import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempHome } from '@turntail/testing';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import wabt from 'wabt';
import { createScan } from '../src/provider/scan.ts';

/** A module as a new process has it, with its one vector buffer not yet taken. */
function fresh(name) {
  vi.resetModules();
  return import(`../src/formats/jsonl/${name}.ts`);
}

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test('the compiled search is its source, compiled', async () => {
  const source = readFileSync(new URL('../src/formats/jsonl/marker-search.wat', import.meta.url), 'utf8');
  const { buffer } = (await wabt()).parseWat('marker-search.wat', source).toBinary({});
  await expect(
    `/** marker-search.wat, compiled. After a change to it, \`vitest run marker-search --update\` renews this file. */
export const MARKER_SEARCH_CODE =
  '${Buffer.from(buffer).toString('base64')}';
`,
  ).toMatchFileSnapshot('../src/formats/jsonl/marker-search-code.ts');
});

test('finds what a Buffer finds, from any offset, whatever lies around the bytes', async () => {
  const { searchFor, takeVectorBuffer } = await fresh('marker-search');
  const memory = takeVectorBuffer();
  const piece = fc.oneof(
    fc.constantFrom('a', 'b', 'é', '\n'),
    fc.nat(140).map((length) => '.'.repeat(length)),
  );
  const text = fc.array(piece, { maxLength: 14 }).map((pieces) => Buffer.from(pieces.join('')));
  const marker = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '.'), minLength: 1, maxLength: 4 });
  const place = fc.constantFrom('first', 'inside', 'last');

  const agrees = (plain, word, where) => {
    const start = { first: 0, inside: 1001, last: memory.length - plain.length }[where];
    memory.fill(`${word}\n`, Math.max(0, start - 99), Math.min(memory.length, start + plain.length + 99));
    memory.set(plain, start);
    const search = searchFor(word, memory.subarray(start, start + plain.length));
    const offsets = [...plain.keys()];
    expect(
      offsets.map((at) => [search.nextMarker(at), search.nextLineFeed(at), search.previousLineFeed(at)]).join(' '),
    ).toBe(offsets.map((at) => [plain.indexOf(word, at), plain.indexOf(10, at), plain.lastIndexOf(10, at)]).join(' '));
    expect(search.nextMarker(plain.length)).toBe(-1);
  };
  fc.assert(fc.property(text, marker, place, agrees), { numRuns: 3000 });
});

describe('the marked lines of a large file', () => {
  const LONG_MARKER = 'm'.repeat(300);
  const lineOf = (index, name) => `${'.'.repeat(900)}${index % 50 === 7 ? `${name} ${index} ${LONG_MARKER}` : ''}\n`;

  function open({ OpenFile }, name) {
    const path = join(tempHome(), name);
    const all = Array.from({ length: 200 }, (_, index) => lineOf(index, name));
    writeFileSync(path, all.join(''));
    const stats = statSync(path);
    const file = new OpenFile(path, stats, createScan());
    const linesWith = (marker) => file.linesWith([marker], 0, stats.size).lines;
    const textsOf = (lines) => lines.map((line) => file.latin1(...line));
    return { file, all, marked: all.filter((line) => line.includes(name)), linesWith, textsOf };
  }

  test('are found with vector instructions, in one file after another', async () => {
    const module = await fresh('open-file');
    for (const name of ['first', 'second']) {
      const { file, marked, linesWith, textsOf } = open(module, name);
      const indexOf = vi.spyOn(Buffer.prototype, 'indexOf');
      expect(textsOf(linesWith(name))).toEqual(marked);
      expect(indexOf).not.toHaveBeenCalled();
      indexOf.mockRestore();
      file.close();
    }
  });

  test('stay those of their own file while another is searched', async () => {
    const module = await fresh('open-file');
    const [first, second] = [open(module, 'first'), open(module, 'second')];
    const found = [first.linesWith('first'), second.linesWith('second')];
    expect([first.textsOf(found[0]), second.textsOf(found[1])]).toEqual([first.marked, second.marked]);
    first.file.close();
    second.file.close();
  });

  test('are found by a marker of any length', async () => {
    const { file, all, marked, linesWith, textsOf } = open(await fresh('open-file'), 'name');
    for (const length of [1, 255, 256, 300]) expect(textsOf(linesWith(LONG_MARKER.slice(-length)))).toEqual(marked);
    expect(textsOf(linesWith(''))).toEqual(all);
    file.close();
  });

  class WithoutAddresses {
    constructor() {
      throw new RangeError('Out of memory: Cannot allocate Wasm memory for new instance');
    }
  }

  test.each([
    ['is absent', undefined],
    ['can reserve no memory', { Module: WebAssembly.Module, Instance: WithoutAddresses }],
  ])('are found where WebAssembly %s', async (_, stub) => {
    const module = await fresh('open-file');
    vi.stubGlobal('WebAssembly', stub);
    const { file, marked, linesWith, textsOf } = open(module, 'name');
    expect(textsOf(linesWith('name'))).toEqual(marked);
    file.close();
  });
});
