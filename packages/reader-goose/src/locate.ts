import { basename, join } from 'node:path';
import type { Place, Provider } from '@turntail/core/provider';

/** Goose's data folder. macOS has it where Linux does. */
function roots({ home, env }: Place): string[] {
  if (env.GOOSE_PATH_ROOT) return [join(env.GOOSE_PATH_ROOT, 'data')];
  const unix = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'goose');
  const windows = join(env.APPDATA || join(home, 'AppData', 'Roaming'), 'Block', 'goose', 'data');
  return process.platform === 'win32' ? [windows, unix] : [unix, windows];
}

/** What the database and the older files have in common. */
export const agent: Omit<Provider, 'connect'> = {
  id: 'goose',
  name: 'Goose',
  variable: 'GOOSE_PATH_ROOT',
  roots,
  topFolders: ['sessions'],
  resume: (id) => ['goose', 'session', '--resume', '--session-id', id],
  planMarkers: ['todo_write', 'todo__write'],
};

/** The folder of sessions. A root is the data folder, or that folder itself. */
export const sessionsUnder = (root: string): string => (basename(root) === 'sessions' ? root : join(root, 'sessions'));
