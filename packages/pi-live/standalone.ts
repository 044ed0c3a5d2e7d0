import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';
import { SIGNATURE } from './src/signature.ts';

/** Builds the extension as one readable file that imports only Node, since it is copied into Pi's agent folder. */
export const standalone: Options = {
  entry: { extension: fileURLToPath(new URL('src/extension/index.ts', import.meta.url)) },
  format: 'esm',
  target: 'node20',
  noExternal: [/^@turntail\//],
  splitting: false,
  removeNodeProtocol: false,
  banner: { js: SIGNATURE },
  silent: true,
  esbuildOptions(options) {
    options.conditions = ['@turntail/source'];
  },
};
