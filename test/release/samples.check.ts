import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { afterAll, expect, test } from 'vitest';
import { entriesOf, filesIn, packages, published, read, root } from './workspace.ts';

const scratch = join(root, 'node_modules/.samples');
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const pages = [
  join(root, 'README.md'),
  ...filesIn(join(root, 'docs'), /\.md$/),
  ...published.map(({ path }) => join(path, 'README.md')),
];

/** Writes each sample to a module of its own, on the lines that it has in its page. */
const samples = pages.flatMap((page) => {
  const text = read(page);
  return [...text.matchAll(/^ *```([jt]sx?)\n(.*?)^ *```/gms)].map(({ 1: extension, 2: code, index }) => {
    const line = text.slice(0, index).split('\n').length;
    const file = join(scratch, 'test', `${relative(root, page).replaceAll(/[\\/]/g, '-')}-${line}.${extension}`);
    return { page: relative(root, page), file, code: `${'\n'.repeat(line)}${code}export {};\n` };
  });
});

const options = ts.convertCompilerOptionsFromJson(
  {
    target: 'ES2023',
    module: 'Preserve',
    jsx: 'preserve',
    types: ['node'],
    lib: ['ES2023'],
    strict: true,
    // JavaScript has no annotations to give a parameter or an empty array its type.
    noImplicitAny: false,
    checkJs: true,
    allowImportingTsExtensions: true,
    noEmit: true,
    skipLibCheck: true,
    // The guide to writing a reader quotes that example, whose files import each other.
    rootDirs: [scratch, join(root, 'examples/jsonl-reader')],
    paths: {
      ...Object.fromEntries(published.flatMap(entriesOf).map(({ specifier, types }) => [specifier, [types]])),
      '*': packages.flatMap(({ path }) => [join(path, 'node_modules/@types/*'), join(path, 'node_modules/*')]),
      'zod/mini': [join(root, 'examples/jsonl-reader/node_modules/zod/mini')],
    },
  },
  root,
).options;

test('every code sample type-checks against the built packages', () => {
  mkdirSync(join(scratch, 'test'), { recursive: true });
  for (const { file, code } of samples) writeFileSync(file, code);
  const given = join(import.meta.dirname, 'given.ts');
  const program = ts.createProgram(
    [given, join(import.meta.dirname, 'electron.d.ts'), ...samples.map(({ file }) => file)],
    options,
  );

  const faults = [{ page: 'given.ts', file: given }, ...samples].flatMap(({ page, file }) => {
    const source = program.getSourceFile(file);
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((fault) => {
      const { line } = source.getLineAndCharacterOfPosition(fault.start);
      return `${page}:${line + 1} ${ts.flattenDiagnosticMessageText(fault.messageText, ' ')}`;
    });
  });
  expect(samples.length).toBeGreaterThan(published.length);
  expect(faults).toEqual([]);
});
