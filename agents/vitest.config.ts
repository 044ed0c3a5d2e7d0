import { mergeConfig } from 'vitest/config';
import { common } from '../vitest.config.ts';

export default mergeConfig(common, { test: { include: ['agents/recordings.test.js'] } });
