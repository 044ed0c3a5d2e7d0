import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pi } from '@turntail/reader-pi';
import { onTestFinished, vi } from 'vitest';
import { createExtension } from '../src/extension/index.ts';
import { withLive } from '../src/index.ts';
import { socketPath } from '../src/socket-file.ts';

export const ID = 'session-1';
export const text = (words) => ({ type: 'text', text: words });
export const call = (id, command) => ({ type: 'toolCall', id, name: 'bash', arguments: { command } });

/** A temporary agent folder, with a name short enough for a socket. */
export function agentFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'pi-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes a session and raises events in the order that Pi 1.10 does. `pnpm test:agents` runs the real one. */
export function fakePi(folder = agentFolder()) {
  vi.stubEnv('PI_CODING_AGENT_DIR', folder);
  mkdirSync(join(folder, 'sessions', 'shop'), { recursive: true });
  const file = join(folder, 'sessions', 'shop', `2026-01-01T00-00-00-000Z_${ID}.jsonl`);
  const write = (record) => appendFileSync(file, `${JSON.stringify({ ...record, timestamp: new Date() })}\n`);
  write({ type: 'session', version: 3, id: ID, cwd: '/shop' });
  const records = new Map();
  let handlers = {};

  const fake = {
    folder,
    path: socketPath(folder, ID),
    reader: withLive(pi({ env: { PI_CODING_AGENT_DIR: folder } })),
    leaf: null,
    isIdle: true,
    warnings: [],
    emit: (event, payload = {}) => handlers[event]?.(payload, context),
    load(limits = {}, extension = createExtension({ intervalMs: 5, ...limits })) {
      handlers = {};
      extension({ on: (event, handler) => Object.assign(handlers, { [event]: handler }) });
      return fake.emit('session_start');
    },
    store(message) {
      const record = { type: 'message', id: `r${records.size + 1}`, parentId: fake.leaf, message };
      records.set(record.id, record);
      write(record);
      fake.leaf = record.id;
    },
    prompt: (words) => fake.store({ role: 'user', content: words }),
    begin: () => fake.emit('message_start', { message: { role: 'assistant', content: [] } }),
    stream: (...content) => fake.emit('message_update', { message: { role: 'assistant', content } }),
    finish(content, stopReason = 'stop') {
      const message = { role: 'assistant', content, stopReason, errorMessage: 'HIDDEN' };
      fake.store(message);
      fake.emit('turn_end', { message });
    },
    tool: (phase, toolCallId, fields = {}) =>
      fake.emit(`tool_execution_${phase}`, { toolCallId, toolName: 'bash', ...fields }),
  };
  const context = {
    sessionManager: {
      getSessionId: () => ID,
      getSessionFile: () => file,
      getLeafId: () => fake.leaf,
      getLeafEntry: () => records.get(fake.leaf),
    },
    isIdle: () => fake.isIdle,
    ui: { notify: (warning) => fake.warnings.push(warning) },
  };
  onTestFinished(() => fake.emit('session_shutdown'));
  return fake;
}

/** A bare connection, which says hello if it is given a type. It keeps its own side open until the test ends. */
export async function dial(path, type, fields = {}) {
  const socket = connect({ path, allowHalfOpen: true }).setEncoding('utf8');
  const line = { socket, received: '', isOver: false, frames: () => line.received.split('\n').slice(0, -1) };
  socket.on('data', (chunk) => Object.assign(line, { received: line.received + chunk }));
  for (const event of ['end', 'error']) socket.on(event, () => Object.assign(line, { isOver: true }));
  onTestFinished(() => socket.destroy());
  await once(socket, 'connect');
  if (type) socket.write(`${JSON.stringify({ protocol: 1, type, session: ID, challenge: 'c', ...fields })}\n`);
  return line;
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 });
