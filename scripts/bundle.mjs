// Makes `npm install git+…` work: builds packages/turntail and puts it, with its dependencies, in the folder that npm packs.
import { execSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';

// `prepare` runs after every install. npm sets this only in the clone that it makes of a Git dependency.
if (process.env._PACOTE_NO_PREPARE_) {
  /** @type {{ packageManager: string }} */
  const { packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));
  /** @param {string} command */
  const pnpm = (command) => execSync(`npx --yes ${packageManager} ${command}`, { stdio: 'inherit' });

  rmSync('node_modules', { recursive: true, force: true });
  pnpm('install --frozen-lockfile --prefer-offline --ignore-scripts');
  pnpm('--filter "./packages/*" run build');
  // npm packs no symbolic links, and stalls on hard ones.
  const copies =
    '--config.inject-workspace-packages=true --config.node-linker=hoisted --config.package-import-method=copy';
  pnpm(`--filter ./packages/turntail deploy --prod --ignore-scripts ${copies} bundle`);
  // The root depends on the native module, so that the host's own npm builds it and can build it again.
  rmSync('bundle/node_modules/better-sqlite3', { recursive: true });
}
