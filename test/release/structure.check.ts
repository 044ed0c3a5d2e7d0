// Rules for how the source is put together.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { entryPoints, programOf } from './program.ts';
import { filesIn, packages, root } from './workspace.ts';

const folders = [
  ...packages.map(({ path }) => path),
  ...readdirSync(join(root, 'examples')).map((name) => join(root, 'examples', name)),
  join(root, 'benchmarks'),
  join(root, 'stress'),
];
// A folder that was renamed stays behind in a checkout, for its node_modules.
const sources = folders
  .map((folder) => join(folder, 'src'))
  .filter(existsSync)
  .flatMap((folder) => filesIn(folder, /\.tsx?$/));
const SAMPLE = join(root, 'packages/turntail/test/uses-deprecated.ts');

const program = programOf([...sources, SAMPLE]);
const checker = program.getTypeChecker();

// biome.json has these two rules, so that an editor shows a breach at once.
test("no import circle, and no reader or example that imports core's internal entry point", () => {
  const args = [
    join(root, 'node_modules/@biomejs/biome/bin/biome'),
    'lint',
    '--reporter=github',
    'packages',
    'examples',
  ];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  expect(stdout.split('\n').filter((line) => /noImportCycles|noRestrictedImports/.test(line))).toEqual([]);
  expect(status, 'Biome failed for another reason. Run npm run lint.').toBe(0);
});

// Biome's rule for this overlooks `export type *`.
test('no source has an `export *`, which would publish names that nobody chose', () => {
  const isStar = (node) => ts.isExportDeclaration(node) && !(node.exportClause && ts.isNamedExports(node.exportClause));
  const offenders = sources.filter((file) => program.getSourceFile(file).statements.some(isStar));
  expect(offenders.map((file) => relative(root, file))).toEqual([]);
});

/** Whether a name is deprecated where it is declared, or at any export on the way there. */
function isDeprecated(symbol: ts.Symbol | undefined) {
  if (!symbol) return false;
  const isTagged = (declaration) =>
    declaration.getSourceFile().fileName.includes('/packages/') &&
    [declaration, ...(ts.isExportSpecifier(declaration) ? [declaration.parent.parent] : [])].some(
      ts.getJSDocDeprecatedTag,
    );
  // A function is still current while one of its overloads is.
  if (symbol.declarations?.length && symbol.declarations.every(isTagged)) return true;
  return Boolean(symbol.flags & ts.SymbolFlags.Alias) && isDeprecated(checker.getImmediateAliasedSymbol(symbol));
}

/** The deprecated exports that a file imports, passes on to its own hosts, or reads from a namespace. */
function deprecatedIn(file: string) {
  const found = [];
  const namespaces = new Set();
  function visit(node) {
    // A deprecated overload needs the old type of its parameter, which the legacy.ts beside it keeps.
    if (node.importClause?.isTypeOnly && node.moduleSpecifier.text === './legacy.ts') return;
    if (ts.isNamespaceImport(node)) namespaces.add(node.name.text);
    const isFromPackage = ts.isExportSpecifier(node) && /^[^.]/.test(node.parent.parent.moduleSpecifier?.text ?? '');
    if (ts.isImportSpecifier(node) || isFromPackage) {
      if (isDeprecated(checker.getSymbolAtLocation(node.name))) found.push(node.name.text);
    } else if (ts.isPropertyAccessExpression(node) || ts.isQualifiedName(node)) {
      const [owner, name] = ts.isQualifiedName(node) ? [node.left, node.right] : [node.expression, node.name];
      if (namespaces.has(owner.text) && isDeprecated(checker.getSymbolAtLocation(name))) found.push(name.text);
    }
    ts.forEachChild(node, visit);
  }
  visit(program.getSourceFile(file));
  return found;
}

test('our own source uses none of our deprecated exports', () => {
  // A legacy.ts exists to keep deprecated names, and may build one from another.
  const current = sources.filter((file) => !/[\\/]legacy\.ts$/.test(file));
  expect(current.flatMap((file) => deprecatedIn(file).map((name) => `${relative(root, file)}: ${name}`))).toEqual([]);
});

test('a use of one would be found', () => {
  expect(deprecatedIn(SAMPLE)).toEqual(['Draft', 'digest', 'quote', 'isoTime']);
});

test.for([
  ['turntail/http', '@turntail/http'],
  ['turntail/client', '@turntail/http/client'],
  ['turntail/client', '@turntail/feed/client'],
])('%s offers all of %s', (specifiers) => {
  const [offered, wanted] = specifiers.map((name) => {
    const { file } = entryPoints.find(({ specifier }) => specifier === name);
    return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  });
  const missing = wanted.filter((each) => !isDeprecated(each) && !offered.some(({ name }) => name === each.name));
  expect(missing.map(({ name }) => name)).toEqual([]);
});
