// Where a path lies in relation to the project. This is string work: the session may come from another machine.
import { homedir, tmpdir } from 'node:os';
import { posix, win32 } from 'node:path';
import type { TraceEvent } from './model.ts';

/** A path beyond the root. */
export type Outside = NonNullable<TraceEvent['outside']>[number];

/** The project of one session. */
export interface Project {
  /** What targets are relative to, as the session knew it. */
  base: string | undefined;
  /** Where that is on this machine. */
  root: string | undefined;
  /** Follows paths from the session's directory as `cd` would. The result is relative only if that is unknown. */
  resolve(...steps: string[]): string;
  /** Whether a resolved path is a folder or lies below it. */
  holds(folder: string, path: string): boolean;
  /** Makes a resolved path relative to the base. For a path outside, it says where that lies. Undefined if that is unknown. */
  locate(path: string): string | Outside | undefined;
}

const HOME = /^(\/home\/[^/]+|\/Users\/[^/]+|\/root(?=\/|$)|[a-z]:[\\/]Users[\\/][^\\/]+)/i;
const TEMPORARY = ['/tmp', '/var/tmp', '/private/tmp', '/var/folders', '/private/var/folders'];

/** If `root` is above or below the session's directory, targets are relative to it. Otherwise it is where that directory is now. */
export function projectOf(cwd: string | undefined, root: string | undefined): Project {
  const paths = /^([a-z]:[\\/]|\\\\)/i.test(cwd ?? root ?? '') ? win32 : posix;
  const start = cwd && paths.isAbsolute(cwd) ? cwd : undefined;
  const home = HOME.exec(start ?? '')?.[0] ?? homedir();

  function below(folder: string | undefined, path: string): string | undefined {
    if (folder === undefined || paths.isAbsolute(folder) !== paths.isAbsolute(path)) return undefined;
    const parts = paths.relative(folder, path).split(paths.sep);
    return parts[0] === '..' || parts[0]?.endsWith(':') ? undefined : parts.join('/');
  }
  const holds = (folder: string, path: string) => below(folder, path) !== undefined;
  const base = root && (!start || holds(root, start) || holds(start, root)) ? root : start;

  function follow(from: string, step: string): string {
    const path = step.replace(/^file:\/\//, '').replace(/^~(?=$|\/)/, () => home);
    return paths.isAbsolute(path) ? paths.normalize(path) : paths.join(from, path);
  }

  return {
    base,
    root: root ?? start,
    resolve: (...steps) => steps.reduce(follow, start ?? base ?? '.'),
    holds,
    locate(path) {
      if (!paths.isAbsolute(path)) return below('.', path) || undefined;
      const inside = below(base, path) ?? below(root, path);
      if (inside !== undefined) return inside || undefined;
      if (holds(home, path)) return { scope: 'home', path };
      return { scope: [...TEMPORARY, tmpdir()].some((folder) => holds(folder, path)) ? 'tmp' : 'other', path };
    },
  };
}
