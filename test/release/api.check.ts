// After an intended change to the public API, `pnpm api` renews the reports.
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { entriesOf, filesIn, published, read, root } from './workspace.ts';

const printer = ts.createPrinter({ removeComments: true });
const parse = (path) => ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest, true);

function exportsOf({ specifier, types }) {
  const names = parse(types)
    .statements.filter(ts.isExportDeclaration)
    .flatMap((statement) => statement.exportClause?.elements.map(({ name }) => name.text) ?? statement.getText());
  return [`// ${specifier} exports:`, ...names.sort().map((name) => `//   ${name}`)].join('\n');
}

/** The build leaves only the declarations that an export reaches. Sorted, they do not move when the source does. */
const declarationsIn = (folder) =>
  filesIn(folder, /\.d\.ts$/)
    .map(parse)
    .flatMap((file) => [...file.statements])
    .filter((statement) => !ts.isImportDeclaration(statement) && !ts.isExportDeclaration(statement))
    .map((statement) => printer.printNode(ts.EmitHint.Unspecified, statement, statement.getSourceFile()))
    .sort();

test.for(published)('$manifest.name has the API in its report, which `pnpm api` renews', async (subject) => {
  const report = [...entriesOf(subject).map(exportsOf), ...declarationsIn(join(subject.path, 'dist'))];
  await expect(`${report.join('\n\n')}\n`).toMatchFileSnapshot(join(root, 'api', `${subject.folder}.txt`));
});
