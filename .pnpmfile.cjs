// Adds to each package, as pnpm packs it, what would otherwise be repeated in every manifest.
const { readFileSync, writeFileSync } = require('node:fs');
const { basename, join } = require('node:path');

/**
 * Gives an entry a CommonJS twin that only requires it. Node needs none, but TypeScript's `module: node16` refuses to
 * compile an import of an ES module to `require`.
 */
function withCommonJs(folder, { types, default: built }) {
  const twin = { types: types.replace(/\.ts$/, '.cts'), default: built.replace(/\.js$/, '.cjs') };
  const specifier = `'./${basename(built)}'`;
  writeFileSync(join(folder, twin.default), `module.exports = require(${specifier});\n`);
  writeFileSync(
    join(folder, twin.types),
    `// @ts-ignore: every Node that this package supports can require an ES module.\nexport * from ${specifier};\n`,
  );
  return { require: twin, default: { types, default: built } };
}

function beforePacking(manifest, folder) {
  const entries = Object.entries(manifest.exports).filter(([, target]) => target.types);
  const subpaths = entries.filter(([path]) => path !== '.');
  const { repository } = JSON.parse(readFileSync(join(__dirname, 'package.json'), 'utf8'));
  return {
    ...manifest,
    // npm refuses provenance unless this names the repository whose workflow publishes.
    repository: repository && { ...repository, directory: `packages/${basename(folder)}` },
    exports: {
      ...manifest.exports,
      ...Object.fromEntries(entries.map(([path, target]) => [path, withCommonJs(folder, target)])),
    },
    // TypeScript's `module: commonjs` does not read `exports`.
    main: manifest.exports['.'].default,
    types: manifest.exports['.'].types,
    typesVersions: { '*': Object.fromEntries(subpaths.map(([path, { types }]) => [path.slice(2), [types]])) },
  };
}

module.exports = { hooks: { beforePacking } };
