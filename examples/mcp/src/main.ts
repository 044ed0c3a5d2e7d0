// Serves the sessions of one project over MCP's stdio: node dist/main.js [project]
import { resolve } from 'node:path';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createHistory } from 'turntail';
import { createServer } from './server.ts';

// A page goes into a model's context, so it is kept far smaller than the default 2 MiB.
const history = createHistory({ bounds: { pageBytes: 64 * 1024 } });
serveStdio(() => createServer(history, resolve(process.argv[2] ?? '.')));
