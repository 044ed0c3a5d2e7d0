import { basename, dirname, join } from 'node:path';
import { type Files, statOf } from '@turntail/core/jsonl';
import { expandHome, type Place, type Scan } from '@turntail/core/provider';

/** Hermes's folder. `HERMES_HOME` may name a profile's, and the other profiles are then two levels up. */
export function roots({ home, env }: Place): string[] {
  const chosen = expandHome(env.HERMES_HOME?.trim() ?? '', home);
  if (chosen) return basename(dirname(chosen)) === 'profiles' ? [chosen, dirname(dirname(chosen))] : [chosen];
  const onWindows = process.platform === 'win32' ? [env.LOCALAPPDATA || join(home, 'AppData', 'Local')] : [];
  return [...onWindows.map((folder) => join(folder, 'hermes')), join(home, '.hermes')];
}

/** The database of each root, and of each profile under one. */
export function locate(roots: readonly string[], files: Files, scan: Scan): string[] {
  const folders = roots.flatMap((root) => {
    const profiles = files.list(join(root, 'profiles'), scan).filter(({ isFolder }) => isFolder);
    return [root, ...profiles.map(({ name }) => join(root, 'profiles', name)).sort()];
  });
  return [...new Set(folders.map((folder) => join(folder, 'state.db')))].filter((path) => statOf(path));
}
