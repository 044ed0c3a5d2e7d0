import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesIn, importsOf, published, read, root } from './workspace.ts';

const { engines, exports: gitExports } = JSON.parse(read(root, 'package.json'));

test('an install from Git has every entry of turntail', () => {
  const { exports } = JSON.parse(read(root, 'packages/turntail/package.json'));
  const bundled = Object.entries(exports).map(([path, target]) => [path, target.default.replace('./', './bundle/')]);
  expect(gitExports).toEqual(Object.fromEntries(bundled));
});

describe.for(published)('$manifest.name', ({ path, manifest }) => {
  test('has a README, the licence and a whole manifest', () => {
    expect(read(path, 'README.md')).toContain(`# ${manifest.name}\n`);
    expect(read(path, 'LICENSE')).toBe(read(root, 'LICENSE'));
    expect(manifest).toMatchObject({ description: expect.any(String), license: 'MIT', engines, sideEffects: false });
  });

  test('has a source map, with its sources, for each export', () => {
    // Pi's extension is copied on its own into Pi's folder, where a link to a map would dangle.
    const targets = Object.values(manifest.exports).filter(
      ({ default: file }) => file && file !== './dist/extension.js',
    );
    for (const target of targets) {
      const map = join(path, `${target.default}.map`);
      expect(existsSync(map), map).toBe(true);
      const { sources, sourcesContent = [] } = JSON.parse(read(map));
      expect(sourcesContent).toHaveLength(sources.length);
    }
  });

  test('depends on exactly what its code and declarations import', () => {
    const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    // The build is flat. A folder in it holds the viewer, which is bundled for a browser.
    const built = filesIn(join(path, 'dist'), /^[^\\/]+\.(js|d\.ts)$/);
    expect(importsOf(built)).toEqual(declared.sort());
  });
});
