import { createRequire } from 'node:module';
import { HistoryError } from '@turntail/core';
import type Sqlite from 'better-sqlite3';

const FAULTS: [sign: RegExp, advice: string][] = [
  // Node names the version only at a process's first attempt to load the module.
  [
    /NODE_MODULE_VERSION|did not self-register/,
    'was built for another version of Node. Run "npm rebuild better-sqlite3"',
  ],
  [/Cannot find (module|package) 'better-sqlite3/, 'is not installed. Run "npm install better-sqlite3@12"'],
  [/needs Node 22/, 'needs Node 22 from release 13 on. Upgrade Node, or run "npm install better-sqlite3@12"'],
];
const UNBUILT =
  'has no native module that loads here. Allow its install script ("pnpm approve-builds") and run "npm rebuild better-sqlite3"';

let driver: typeof Sqlite | undefined;

/** better-sqlite3, loaded on first use so that a broken native module costs only the providers that need it. */
export function loadDriver(): typeof Sqlite {
  driver ??= checkDriver(() => {
    const require = createRequire(import.meta.url);
    checkRelease(require('better-sqlite3/package.json').version, process.versions.node);
    return require('better-sqlite3');
  });
  return driver;
}

/** Refuses a release that would crash this Node as it loads, which no `catch` could report. */
export function checkRelease(release: string, node: string): void {
  if (Number.parseInt(release, 10) >= 13 && Number.parseInt(node, 10) < 22) {
    throw new Error(`better-sqlite3 ${release} needs Node 22, and this is ${node}.`);
  }
}

/** Loads a driver and its native module, or says how to repair them. */
export function checkDriver(load: () => typeof Sqlite): typeof Sqlite {
  try {
    const Driver = load();
    // The native module is not loaded until a database is opened.
    new Driver(':memory:').close();
    return Driver;
  } catch (cause) {
    const advice = FAULTS.find(([sign]) => sign.test(String(cause)))?.[1] ?? UNBUILT;
    throw new HistoryError('unsupported_format', `This store needs better-sqlite3, which ${advice}.`, { cause });
  }
}
