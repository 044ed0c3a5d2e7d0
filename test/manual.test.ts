// Keeps the manual in step with the types, the providers and itself.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';

const root = join(import.meta.dirname, '..');
const read = (page) => readFileSync(join(root, page), 'utf8').replaceAll('\r\n', '\n');

describe('docs/fields.md', () => {
  const page = read('docs/fields.md');
  const TYPES = ['Session', 'Page', 'Entry', 'ToolCall', 'FileChange', 'Question', 'PlanItem', 'Usage', 'Turn'];

  // A module that exports the types, and has the page's sample as an entry. It exists only in memory.
  const file = join(root, 'packages/core/src/model/sample.ts').replaceAll('\\', '/');
  const code = `
    import type { Entry } from './entry.ts';
    ${['entry', 'page', 'session', 'usage'].map((name) => `export type * from './${name}.ts';`).join('\n')}
    export const sample: Entry = ${/```json\n(.*?)```/s.exec(page)[1]};`;
  const options = { strict: true, noEmit: true, allowImportingTsExtensions: true, types: [], lib: ['lib.es5.d.ts'] };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => (path === file ? code : ts.sys.readFile(path));
  const program = ts.createProgram([file], options, host);
  const [checker, source] = [program.getTypeChecker(), program.getSourceFile(file)];

  const membersOf = (type) => (type.isUnion() ? type.types : [type]);

  /** The words that a field can be, or that its array can hold. */
  const wordsOf = (type) =>
    membersOf(checker.getNonNullableType(type)).flatMap((each) => {
      if (checker.isArrayType(each))
        return membersOf(checker.getTypeArguments(each)[0]).flatMap((item) =>
          item.isStringLiteral() ? item.value : [],
        );
      return each.isStringLiteral() ? each.value : [];
    });

  /** A type's fields as the tables write them, each with its words and, for an entry, the roles that have it. */
  function fieldsOf(name) {
    const symbol = checker.getExportsOfModule(checker.getSymbolAtLocation(source)).find((each) => each.name === name);
    const fields = new Map();
    for (const member of membersOf(checker.getDeclaredTypeOfSymbol(symbol))) {
      const role = member.getProperty('role');
      for (const property of member.getProperties()) {
        const label = property.name + (property.flags & ts.SymbolFlags.Optional ? '?' : '');
        const { words = [], roles = [] } = fields.get(label) ?? {};
        fields.set(label, {
          words: [...words, ...wordsOf(checker.getTypeOfSymbol(property))],
          roles: role ? [...roles, ...wordsOf(checker.getTypeOfSymbol(role))] : [],
        });
      }
    }
    return fields;
  }

  const quotedIn = (text) => Array.from(text.matchAll(/`(.*?)`/g), ([, word]) => word);

  test('has a sample that is an entry', () => {
    expect(program.getSemanticDiagnostics(source).map(({ messageText }) => messageText)).toEqual([]);
    expect(JSON.parse(/```json\n(.*?)```/s.exec(page)[1]).tools).not.toEqual([]);
  });

  test.for(TYPES)("lists %s's fields, and the words that each can hold", (name) => {
    const table = page.split(`## \`${name}\`\n\n`)[1].split('\n\n')[0];
    const rows = table
      .trim()
      .split('\n')
      .slice(2)
      .map((row) => row.split(' | '));
    const fields = fieldsOf(name);
    expect(rows.flatMap(([labels]) => quotedIn(labels)).sort()).toEqual([...fields.keys()].sort());
    for (const cells of rows) {
      for (const label of quotedIn(cells[0])) {
        const { words, roles } = fields.get(label);
        // The error codes have a table of their own.
        const meaning = label === 'problem?' ? read('docs/bounds-and-errors.md') : cells.at(-1);
        expect(
          words.filter((word) => !meaning.includes(`\`${word}\``)),
          label,
        ).toEqual([]);
        if (name === 'Entry') expect(cells[1], label).toBe(roles.length === 3 ? 'All' : `\`${roles.join('`, `')}\``);
      }
    }
  });
});

test('every link in the manual leads to a file, and to a heading that it has', () => {
  const inside = (folder, name = '') => readdirSync(join(root, folder)).map((each) => join(folder, each, name));
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...inside('docs'),
    ...inside('packages', 'README.md'),
    ...inside('examples', 'README.md'),
  ];
  const proseOf = (page) => read(page).replaceAll(/```.*?```/gs, '');
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-');

  const links = pages
    .filter((page) => page.endsWith('.md') && existsSync(join(root, page)))
    .flatMap((page) =>
      Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
        page,
        target: path ? join(dirname(page), path) : page,
        anchor,
      })),
    );
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(root, target)) ||
    (anchor &&
      !proseOf(target)
        .match(/(?<=^#+ ).*/gm)
        .map(anchorOf)
        .includes(anchor));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(isBroken)).toEqual([]);
});
