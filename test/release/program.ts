// The packages' source as TypeScript sees it, which needs no build.
import { join } from 'node:path';
import ts from 'typescript';
import { published, root } from './workspace.ts';

/** Each specifier that a host can import, with its source file. */
export const entryPoints = published.flatMap(({ path, manifest }) =>
  Object.entries(manifest.exports)
    .filter(([, target]) => target.types)
    .map(([subpath, target]) => ({
      specifier: manifest.name + subpath.slice(1),
      file: join(path, target['@turntail/source']),
    })),
);

/** A program of some files, with the workspace's compiler options. */
export function programOf(files: string[]) {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  return ts.createProgram(files, { ...options, jsx: ts.JsxEmit.Preserve });
}

/** Whether a declaration is in this repository, and not in a dependency or the standard library. */
export const isOurs = (declaration: ts.Node) => !declaration.getSourceFile().fileName.includes('/node_modules/');
