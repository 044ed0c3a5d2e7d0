import { createRequire } from 'node:module';
import { HistoryError } from '@turntail/core';
import type Sqlite from 'better-sqlite3';

/** The part of `process.versions` that decides which release of better-sqlite3 can run. */
type Runtime = Partial<Record<'node' | 'napi' | 'bun', string>>;

/** Release 13 ships its binaries, and 12 needs an install script. They are built for this Node-API, which came with Node 22.14. */
const NODE_API_FOR_13 = 10;
/** An earlier Bun claims that Node-API too, but aborts when a database is opened. No Bun loads release 12. */
const BUN_FOR_13 = '1.4.1';

const FAULTS: [sign: RegExp, fault: string][] = [
  // Node names the version only at a process's first attempt to load the module.
  [/NODE_MODULE_VERSION|did not self-register/, 'was built for another version of Node'],
  [/Cannot find (module|package) ['"]better-sqlite3/, 'is not installed (a bundle needs it in node_modules beside it)'],
  [/would crash Node/, 'needs Node 22.14 from release 13 on'],
  [/would crash Bun/, `needs Bun ${BUN_FOR_13}`],
];
const UNBUILT = 'has no native module that loads here';

const INSTALL_13 = 'Run "npm install better-sqlite3@13", or "pnpm add better-sqlite3@13 && pnpm dedupe"';
const INSTALL_12 =
  'Run "npm install better-sqlite3@12 && npm rebuild better-sqlite3", or "pnpm add --allow-build=better-sqlite3 better-sqlite3@12 && pnpm dedupe"';

const canRun13 = ({ napi, bun }: Runtime): boolean =>
  bun ? bun.localeCompare(BUN_FOR_13, 'en', { numeric: true }) >= 0 : Number(napi) >= NODE_API_FOR_13;

function remedyFor(runtime: Runtime): string {
  // Compiling 12 is no remedy on a newer Node: built against Node 24.19 or later, it aborts the process.
  if (canRun13(runtime)) return INSTALL_13;
  return runtime.bun ? 'Upgrade Bun' : INSTALL_12;
}

let driver: typeof Sqlite | undefined;

/** better-sqlite3, loaded on first use so that a broken native module costs only the providers that need it. */
export function loadDriver(): typeof Sqlite {
  driver ??= checkDriver(() => {
    // In a CommonJS bundle, `import.meta` is empty.
    const require = import.meta.url ? createRequire(import.meta.url) : createRequire(__filename);
    checkRelease(require('better-sqlite3/package.json').version);
    return require('better-sqlite3');
  });
  return driver;
}

/** Refuses a release that would crash the process as it loads, which no `catch` could report. */
export function checkRelease(release: string, runtime: Runtime = process.versions): void {
  if (Number.parseInt(release, 10) >= 13 && !canRun13(runtime)) {
    const name = runtime.bun ? `Bun ${runtime.bun}` : `Node ${runtime.node}`;
    throw new Error(`better-sqlite3 ${release} would crash ${name}.`);
  }
}

/** Loads a driver and its native module, or says how to repair them here. */
export function checkDriver(load: () => typeof Sqlite, runtime: Runtime = process.versions): typeof Sqlite {
  try {
    const Driver = load();
    // The native module is not loaded until a database is opened.
    new Driver(':memory:').close();
    return Driver;
  } catch (cause) {
    const fault = FAULTS.find(([sign]) => sign.test(String(cause)))?.[1] ?? UNBUILT;
    const remedy = remedyFor(runtime);
    throw new HistoryError('unsupported_format', `This store needs better-sqlite3, which ${fault}. ${remedy}.`, {
      cause,
    });
  }
}
