import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prompt, reply, stage } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { expect, onTestFinished, test } from 'vitest';
import { claude } from '../packages/reader-claude/src/index.ts';

const root = join(import.meta.dirname, '..');

test("the README's example prints a session and follows it, from the built packages", async () => {
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(join(root, 'README.md'), 'utf8'));
  const { home, write } = stage({ reader: claude, writer: claudeWriter }, [prompt('Hi'), reply('Hello')]);
  const child = spawn(process.execPath, ['--input-type=module', '--eval', code], {
    cwd: join(root, 'packages/turntail'),
    env: { HOME: home, USERPROFILE: home },
  });
  onTestFinished(() => child.kill());
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));

  const printing = () => expect.poll(() => printed, { timeout: 60_000 });
  await printing().toBe('user: Hi\nassistant: Hello\nFollowing Hi\n');
  write([prompt('Still there?')]);
  await printing().toMatch(/user: Still there\?\n$/);
});
