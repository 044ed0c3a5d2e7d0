import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { createClient } from '@turntail/http/client';
import { prompt, tempHome, writeSession } from '@turntail/testing';
import { claudeWriter } from '@turntail/writers/claude';
import { piWriter } from '@turntail/writers/pi';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createDashboard } from '../src/dashboard.ts';

test("shows a token both agents' sessions in its own project, and no others", async () => {
  const home = tempHome();
  writeSession(claudeWriter, home, [prompt('Fix the cart')], { cwd: '/srv/shop', seed: 1 });
  const id = writeSession(piWriter, home, [prompt('Add a test')], { cwd: '/srv/shop/api', seed: 2 });
  writeSession(piWriter, home, [prompt('Run the payroll')], { cwd: '/srv/shopping', seed: 3 });
  const dashboard = createDashboard(new Map([['key', '/srv/shop']]), { home });
  const server = serve({ fetch: dashboard.fetch, hostname: '127.0.0.1', port: 0 });
  onTestFinished(() => {
    dashboard.close();
    server.close();
  });
  await once(server, 'listening');

  const baseUrl = `http://127.0.0.1:${server.address().port}/history`;
  const client = createClient({ baseUrl, headers: () => ({ Authorization: 'Bearer key' }) });
  const { sessions } = await client.sessions();
  expect(sessions.map(({ title }) => title).sort()).toEqual(['Add a test', 'Fix the cart']);
  await expect(createClient({ baseUrl }).sessions()).rejects.toThrow('status 401');

  const store = client.conversation({ provider: 'pi', id });
  onTestFinished(store.subscribe(() => {}));
  await vi.waitFor(() => expect(store.getSnapshot().entries).toMatchObject([{ text: 'Add a test' }]), 20_000);
});
