import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, run } from './workspace.ts';

// The workspace's packages are links, as they are in a host that installs with pnpm.
test('a command that loads a package late finds it through links when its output is a pipe', async () => {
  const args = [join(root, 'packages/turntail/bin.js'), 'usage', '--home', join(root, 'fixtures/claude/basic/home')];
  expect(await run(process.execPath, args, {})).toContain('Total');
});
