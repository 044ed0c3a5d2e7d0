import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Packages resolve to each other's source, so that tests need no build.
  ssr: { resolve: { conditions: ['@turntail/source', 'node'] } },
  test: {
    include: ['{packages,examples}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    setupFiles: ['test/isolate.ts'],
    testTimeout: 120_000,
  },
});
