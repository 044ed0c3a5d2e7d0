import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn, importsOf, packages, read, root } from './workspace.ts';

const folders = packages.map(({ folder }) => folder);
const folderOf = new Map(packages.map(({ folder, manifest }) => [manifest.name, folder]));
const namesIn = (cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => name);

const [, section] = /^## Packages$(.*?)^## /ms.exec(read(root, 'docs/architecture.md'));
const allowed = new Map(
  [...section.matchAll(/^\|( `.*?)\|.*\|(.*)\|$/gm)].flatMap(([, subjects, cell]) => {
    const named = namesIn(cell);
    const imports = cell.includes('Any but') ? folders.filter((folder) => !named.includes(folder)) : named;
    return namesIn(subjects).map((subject) => [subject, ['core', ...imports]]);
  }),
);

test.for(packages)('$folder imports only what docs/architecture.md allows', ({ folder, path, manifest }) => {
  expect([...allowed.keys()]).toContain(folder);
  const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  const used = [...declared, ...importsOf(filesIn(join(path, 'src'), /\.tsx?$/))];
  const ours = used.flatMap((name) => folderOf.get(name) ?? []);

  expect(ours.filter((name) => !allowed.get(folder).includes(name))).toEqual([]);
  expect(used.includes('better-sqlite3')).toBe(['sqlite', 'writers'].includes(folder));
});
