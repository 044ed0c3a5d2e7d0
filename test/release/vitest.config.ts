import { defineConfig } from 'vitest/config';

// These checks look at what is built, and install from the registry, so `npm test` leaves them out.
export default defineConfig({
  // The checks that import a package do so from its source.
  ssr: { resolve: { conditions: ['@turntail/source', 'node'] } },
  test: {
    root: import.meta.dirname,
    include: ['*.check.ts'],
    maxWorkers: '100%',
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // A missing API report fails, as a changed one does.
    update: 'none',
  },
});
