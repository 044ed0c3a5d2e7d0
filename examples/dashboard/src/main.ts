// Serves the sessions of one project: node dist/main.js [project] [port]
import { resolve } from 'node:path';
import { serve } from '@hono/node-server';
import { createDashboard } from './dashboard.ts';

const [project = '.', port = '3000'] = process.argv.slice(2);
const token = crypto.randomUUID();
const { fetch } = createDashboard(new Map([[token, resolve(project)]]));

serve({ fetch, hostname: '127.0.0.1', port: Number(port) }, (address) => {
  console.log(`curl -H 'Authorization: Bearer ${token}' http://127.0.0.1:${address.port}/history/sessions`);
});
