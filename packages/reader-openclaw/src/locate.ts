import { join } from 'node:path';
import { type Folders, mayExist } from '@turntail/core/jsonl';
import { expandHome, type Place, type Provider } from '@turntail/core/provider';

/** The same on every system. The earliest installs have the agent's first name. */
function roots({ home, env }: Place): string[] {
  if (env.OPENCLAW_STATE_DIR) return [env.OPENCLAW_STATE_DIR];
  const base = env.OPENCLAW_HOME ? expandHome(env.OPENCLAW_HOME, home) : home;
  const { OPENCLAW_PROFILE: profile } = env;
  if (profile && profile.toLowerCase() !== 'default') return [join(base, `.openclaw-${profile}`)];
  return [join(base, '.openclaw'), join(base, '.clawdbot')];
}

/** What the databases and the older files have in common. */
export const agent: Omit<Provider, 'connect'> = {
  id: 'openclaw',
  name: 'OpenClaw',
  aliases: ['clawdbot'],
  variable: 'OPENCLAW_STATE_DIR',
  roots,
  topFolders: ['agents'],
  // OpenClaw resumes a key, which is the `resumeId` of the key's current conversation in a database.
  resume: (id) => (id.startsWith('agent:') ? ['openclaw', 'tui', '--session', id] : undefined),
  planMarkers: ['update_plan'],
};

/** The folder of each agent under a root. */
export function agentsUnder(root: string, folders: Folders): string[] {
  const agents = join(root, 'agents');
  return mayExist(agents) ? folders(agents).flatMap(({ name, isFolder }) => (isFolder ? join(agents, name) : [])) : [];
}
