// Bundles the page into dist/viewer, which the turntail package copies into its own build.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('.', import.meta.url));
const outdir = process.env.VIEWER_OUT ?? join(root, 'dist/viewer');

// A chunk's name changes with its content, so those of an earlier build would stay.
rmSync(outdir, { recursive: true, force: true });

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ['src/main.tsx', 'src/style.css', 'src/index.html', 'src/icon.svg'],
  loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
  // The Markdown parser's browser build decodes entities through innerHTML, which the page's policy forbids.
  conditions: ['@turntail/source', 'worker'],
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  splitting: true,
  metafile: true,
});

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const licenses = [...bundled].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(root, folder, name), 'utf8')}`),
);
writeFileSync(join(outdir, 'licenses.txt'), licenses.join('\n\n'));
