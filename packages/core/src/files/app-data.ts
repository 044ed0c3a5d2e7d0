import type { Place } from '../provider/contract.ts';

/**
 * The folders in which desktop apps, such as VS Code and its forks, keep their data. For this user's own home that is the
 * one of this system. Any other home may be a copy from another system, so it has all three.
 */
export function appDataFolders({ home, env }: Place): string[] {
  // Loaded on use, so that a browser can import this entry point for its pure functions.
  const { homedir } = process.getBuiltinModule('node:os');
  const { join, resolve } = process.getBuiltinModule('node:path');
  const linux = env.XDG_CONFIG_HOME || join(home, '.config');
  const darwin = join(home, 'Library', 'Application Support');
  const win32 = env.APPDATA || join(home, 'AppData', 'Roaming');
  const own = process.platform === 'darwin' ? darwin : process.platform === 'win32' ? win32 : linux;
  return home === resolve(homedir()) ? [own] : [...new Set([own, linux, darwin, win32])];
}
