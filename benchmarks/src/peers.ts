// The agents' own libraries are large and need not be trusted, so they are installed apart from the workspace.
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const PACKAGES = {
  claude: ['@anthropic-ai/claude-agent-sdk', '0.3.358'],
  pi: ['@earendil-works/pi-coding-agent', '1.10.0'],
};

/** Where the peers are, or will be. */
export const PEERS = process.env.TURNTAIL_PEERS ?? join(homedir(), '.cache', 'turntail-peers');

/** ccusage's package only starts the native program in this one, so that is installed and run by itself. */
const CCUSAGE_PACKAGE = [`@ccusage/ccusage-${process.platform}-${process.arch}`, '20.0.24'] as const;
/** Where ccusage's program is, or will be. */
export const CCUSAGE = join(PEERS, 'node_modules', CCUSAGE_PACKAGE[0], 'bin', 'ccusage');

/** Installs the peers, and for each a module through which it can be imported from elsewhere. */
export function installPeers(): void {
  mkdirSync(PEERS, { recursive: true });
  const specs = [...Object.values(PACKAGES), CCUSAGE_PACKAGE].map(([name, version]) => `${name}@${version}`);
  execFileSync('npm', ['install', '--prefix', PEERS, '--omit=optional', '--ignore-scripts', ...specs], {
    stdio: ['ignore', 2, 2],
  });
  chmodSync(CCUSAGE, 0o755);
  for (const [peer, [name]] of Object.entries(PACKAGES))
    writeFileSync(join(PEERS, `${peer}.mjs`), `export * from '${name}';\n`);
}

/** Why a peer cannot be run, if it cannot. */
export function whyAbsent(peer: keyof typeof PACKAGES | 'ripgrep' | 'ccusage'): string | undefined {
  if (peer === 'ripgrep') return spawnSync('rg', ['--version']).error ? 'rg is not on the PATH' : undefined;
  if (!existsSync(peer === 'ccusage' ? CCUSAGE : join(PEERS, `${peer}.mjs`)))
    return 'not installed: add --install-peers';
  return peer === 'pi' && Number.parseInt(process.versions.node, 10) < 22 ? 'it needs Node 22.19' : undefined;
}
