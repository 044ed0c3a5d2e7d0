import { copyFileSync, readFileSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';

interface Manifest {
  name: string;
  exports?: Record<string, string | { '@turntail/source': string; default: string }>;
  bin?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

// Every package builds with this file. Its manifest says what there is to build.
const manifest: Manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const { name: packageName, exports = {}, bin = {}, devDependencies = {}, peerDependencies = {} } = manifest;
const stem = (built: string) => built.replace(/^\.\/(dist\/)?|\.js$/g, '');
const modules = Object.fromEntries(
  Object.values(exports)
    .filter((target) => typeof target !== 'string')
    .map((target) => [stem(target.default), target['@turntail/source']]),
);
const programs = Object.fromEntries(Object.values(bin).map((built) => [stem(built), `./src/${stem(built)}.ts`]));
const isReader = packageName.startsWith('@turntail/reader-');

/** Has a reader use the zod that is bundled in core. */
const sharedZod: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'shared-zod',
  setup: (build) => build.onResolve({ filter: /^zod\/mini$/ }, () => ({ path: '@turntail/core/zod', external: true })),
};

export default defineConfig({
  entry: { ...modules, ...programs },
  // `pnpm typecheck` does the checking, so declarations are only emitted, against those already built.
  dts: {
    entry: modules,
    compilerOptions: {
      customConditions: [],
      noCheck: true,
      stripInternal: true,
      incremental: false,
      tsBuildInfoFile: undefined,
    },
  },
  format: 'esm',
  target: 'node20',
  removeNodeProtocol: false,
  sourcemap: true,
  clean: true,
  silent: true,
  esbuildPlugins: isReader ? [sharedZod] : [],
  // Our readers bundle the field schemas. Taken from source, they need not be built first.
  esbuildOptions(options) {
    options.alias = { '@turntail/fields': '../fields/src/index.ts' };
  },
  // Importing zod takes longer than reading a page. As a devDependency, the little that is used of it is bundled.
  // So is the little of diff and js-yaml, and fzstd, since a host would get it without our patch.
  async onSuccess() {
    for (const name of [...(isReader ? [] : ['zod']), 'fzstd', 'diff', 'js-yaml']) {
      if (devDependencies[name] && !peerDependencies[name])
        copyFileSync(`node_modules/${name}/LICENSE`, `dist/${name}.LICENSE`);
    }
  },
});
