import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';

test('npm start serves the built viewer on the tour, and goes on writing one of its sessions', async () => {
  const tour = spawn(process.execPath, [fileURLToPath(new URL('../../scripts/start.mjs', import.meta.url))]);
  onTestFinished(async () => {
    if (tour.kill()) await once(tour, 'exit');
  });
  let printed = '';
  tour.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  const link = await vi.waitFor(() => new URL(/Open (\S+)\n/.exec(printed)[1]), 60_000);
  const headers = { Authorization: `Bearer ${link.hash.split('=')[1]}` };
  const get = (path) => fetch(new URL(path, link), { headers });
  for (const path of ['/', '/main.js', '/style.css', '/icon.svg']) expect((await get(path)).status, path).toBe(200);

  const list = async () => (await (await get('/api/sessions')).json()).sessions;
  const before = await list();
  expect(new Set(before.map(({ provider }) => provider)).size).toBeGreaterThan(3);
  await expect.poll(async () => (await list())[0].updatedAt > before[0].updatedAt, { timeout: 60_000 }).toBe(true);
});
