import { createRequire } from 'node:module';
import { HistoryError } from '@turntail/core';
import type Sqlite from 'better-sqlite3';

/** The first Node that better-sqlite3 13 runs on. That release ships its binaries, and 12 needs an install script. */
const NODE_FOR_13 = 22;

const FAULTS: [sign: RegExp, fault: string][] = [
  // Node names the version only at a process's first attempt to load the module.
  [/NODE_MODULE_VERSION|did not self-register/, 'was built for another version of Node'],
  [/Cannot find (module|package) ['"]better-sqlite3/, 'is not installed (a bundle needs it in node_modules beside it)'],
  [/needs Node/, `needs Node ${NODE_FOR_13} from release 13 on`],
];
const UNBUILT = 'has no native module that loads here';

const INSTALL_13 = 'Run "npm install better-sqlite3@13", or "pnpm add better-sqlite3@13 && pnpm dedupe"';
const INSTALL_12 =
  'Run "npm install better-sqlite3@12 && npm rebuild better-sqlite3", or "pnpm add --allow-build=better-sqlite3 better-sqlite3@12 && pnpm dedupe"';

const canRun13 = (node: string): boolean => Number.parseInt(node, 10) >= NODE_FOR_13;

let driver: typeof Sqlite | undefined;

/** better-sqlite3, loaded on first use so that a broken native module costs only the providers that need it. */
export function loadDriver(): typeof Sqlite {
  driver ??= checkDriver(() => {
    // In a CommonJS bundle, `import.meta` is empty.
    const require = import.meta.url ? createRequire(import.meta.url) : createRequire(__filename);
    checkRelease(require('better-sqlite3/package.json').version, process.versions.node);
    return require('better-sqlite3');
  });
  return driver;
}

/** Refuses a release that would crash this Node as it loads, which no `catch` could report. */
export function checkRelease(release: string, node: string): void {
  if (Number.parseInt(release, 10) >= 13 && !canRun13(node)) {
    throw new Error(`better-sqlite3 ${release} needs Node ${NODE_FOR_13}, and this is ${node}.`);
  }
}

/** Loads a driver and its native module, or says how to repair them on this Node. */
export function checkDriver(load: () => typeof Sqlite, node = process.versions.node): typeof Sqlite {
  try {
    const Driver = load();
    // The native module is not loaded until a database is opened.
    new Driver(':memory:').close();
    return Driver;
  } catch (cause) {
    const fault = FAULTS.find(([sign]) => sign.test(String(cause)))?.[1] ?? UNBUILT;
    // Compiling 12 is no remedy on a newer Node: built against Node 24.19 or later, it aborts the process.
    const remedy = canRun13(node) ? INSTALL_13 : INSTALL_12;
    throw new HistoryError('unsupported_format', `This store needs better-sqlite3, which ${fault}. ${remedy}.`, {
      cause,
    });
  }
}
