import { basename, dirname, join } from 'node:path';
import type { Folders } from '@turntail/core/jsonl';
import { expandHome, type Place } from '@turntail/core/provider';

/** Hermes's folder. `HERMES_HOME` may name a profile's, and the other profiles are then two levels up. */
export function roots({ home, env }: Place): string[] {
  const chosen = expandHome(env.HERMES_HOME?.trim() ?? '', home);
  if (chosen) return basename(dirname(chosen)) === 'profiles' ? [chosen, dirname(dirname(chosen))] : [chosen];
  const onWindows = process.platform === 'win32' ? [env.LOCALAPPDATA || join(home, 'AppData', 'Local')] : [];
  return [...onWindows.map((folder) => join(folder, 'hermes')), join(home, '.hermes')];
}

/** The database of a root, and of each profile under it. */
export function locate(root: string, { folders }: { folders: Folders }): string[] {
  const profiles = folders(join(root, 'profiles')).map(({ name }) => join(root, 'profiles', name));
  return [root, ...profiles.sort()].map((folder) => join(folder, 'state.db'));
}

/** Hermes looks for a session only in the profile that it runs in. */
export function resume(id: string, [database = '']: readonly string[]): string[] {
  const folder = dirname(database);
  const profile = basename(dirname(folder)) === 'profiles' ? ['--profile', basename(folder)] : [];
  return ['hermes', ...profile, '--resume', id];
}
