import { defineConfig } from 'vitest/config';

/** The test files of each project. A file belongs to the first project that matches it. */
const PROJECTS = {
  // Core's own tests, and the quickest of those that read through it. They must stay within a minute.
  core: [
    'packages/{core,testing}/test/**/*.test.ts',
    'packages/reader-pi/test/{pi,format}.test.ts',
    'examples/jsonl-reader/test/**/*.test.ts',
    'test/cursors.test.ts',
  ],
  readers: ['packages/{reader-*,sqlite}/test/**/*.test.ts'],
  feed: ['packages/{feed,http,pi-live}/test/**/*.test.ts'],
  faults: ['packages/turntail/test/faults/**/*.test.ts'],
  viewer: ['packages/viewer/test/**/*.test.ts'],
  other: ['{packages,examples}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
};

/** What every run of tests against the source needs. */
export const common = defineConfig({
  // Packages resolve to each other's source, so that tests need no build.
  ssr: { resolve: { conditions: ['@turntail/source', 'node'] } },
  test: {
    setupFiles: ['test/isolate.ts'],
    testTimeout: 120_000,
    // Many tests race real file times, watches and a browser. The report marks a test that needed another try.
    retry: process.env.CI ? 2 : 0,
  },
});

export default defineConfig({
  test: {
    // By default one core is left free, which on two cores means one file at a time.
    maxWorkers: '100%',
    projects: Object.entries(PROJECTS).map(([name, include], index) => ({
      ...common,
      test: {
        ...common.test,
        name,
        include,
        exclude: Object.values(PROJECTS).slice(0, index).flat(),
        globalSetup: name === 'viewer' ? ['packages/viewer/test/build-page.ts'] : [],
      },
    })),
  },
});
