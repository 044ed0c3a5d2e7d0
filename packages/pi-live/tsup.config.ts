import { defineConfig, type Options } from 'tsup';
import shared from '../../tsup.config.ts';
import { standalone } from './standalone.ts';

// The two builds run side by side, so neither may clean the other's output.
export default defineConfig([{ ...(shared as Options), entry: { index: 'src/index.ts' }, clean: false }, standalone]);
