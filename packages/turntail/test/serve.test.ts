import { tempHome } from '@turntail/testing';
import { expect, test, vi } from 'vitest';
import { start, turntail } from './command-line.ts';

test('serves on loopback with the token that it prints, and says when the port is taken', async () => {
  const home = tempHome(new URL('../../../fixtures/pi/basic/home', import.meta.url));
  const server = start(['serve', '--home', home, '--port', '0', '--json']);
  const link = await vi.waitFor(() => new URL(JSON.parse(server.printed.stdout).link), 60_000);
  expect(link.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  const headers = { Authorization: `Bearer ${link.hash.split('=')[1]}` };
  const response = await fetch(new URL('/api/sessions', link), { headers });
  expect(await response.json()).toMatchObject({ sessions: [{ provider: 'pi' }] });

  const second = await turntail(['serve', '--home', home, '--port', link.port]);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('Choose another --port') });
  server.stop();
  expect(await server.exited).toBe(0);
});
