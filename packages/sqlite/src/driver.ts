import { createRequire } from 'node:module';
import { HistoryError } from '@turntail/core';
import type Sqlite from 'better-sqlite3';

const FAULTS: [sign: RegExp, advice: string][] = [
  [/NODE_MODULE_VERSION/, 'was built for another version of Node. Run "npm rebuild better-sqlite3"'],
  [/Cannot find (module|package) 'better-sqlite3'/, 'is not installed. Run "npm install better-sqlite3@12"'],
];
const UNBUILT =
  'has no native module that loads here. Allow its install script ("pnpm approve-builds") and run "npm rebuild better-sqlite3"';

let driver: typeof Sqlite | undefined;

/** better-sqlite3, loaded on first use so that a broken native module costs only the providers that need it. */
export function loadDriver(): typeof Sqlite {
  driver ??= checkDriver(() => createRequire(import.meta.url)('better-sqlite3'));
  return driver;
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
