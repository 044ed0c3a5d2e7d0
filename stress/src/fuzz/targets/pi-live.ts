// Both ends of the socket between Pi's extension and its reader.
import { once } from 'node:events';
import { chmodSync, mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { createHistory } from 'turntail';
import { DEFAULT_LIMITS } from '../../../../packages/pi-live/src/extension/limits.ts';
import { serve } from '../../../../packages/pi-live/src/extension/server.ts';
import { type Hello, PROTOCOL, type Snapshot } from '../../../../packages/pi-live/src/protocol.ts';
import { socketPath } from '../../../../packages/pi-live/src/socket-file.ts';
import { withLive } from '../../../../packages/pi-live/src/with-live.ts';
import type { Random } from '../../random.ts';
import { mutateBytes } from '../bytes.ts';
import { copyFixture } from '../fixtures.ts';
import { mutateJson } from '../json.ts';
import { firstUpdate } from '../reads.ts';
import type { Target } from '../target.ts';

function damagedLine(value: object, random: Random): Buffer {
  const json = JSON.stringify(value);
  const damaged = random.below(5) ? mutateJson(json, json, random) : mutateBytes(Buffer.from(json), random);
  // The other end would wait for the rest of a line that has lost its end.
  return Buffer.concat([Buffer.from(damaged), Buffer.from('\n')]);
}

function pathFor(agentFolder: string, session: string): string {
  const path = socketPath(agentFolder, session);
  if (!path) throw new Error('The temporary folder is too deep for a socket. Set TMPDIR to a shorter path.');
  return path;
}

/** Frames from a stand-in for Pi, through a subscription. One that is refused leaves the session `recorded`. */
export const frames: Target = async (home) => {
  const [id = ''] = copyFixture('pi', 'basic', home);
  const stored = createHistory({ home }).reader('pi');
  const [reader, { entries }] = [withLive(stored), await stored.page(id)];
  const call = { id: 'c', name: 'bash', status: 'ok', input: { command: 'ls' }, output: 'a', parent: 'p' };
  const reply = { id: 'r', timestamp: new Date(0).toISOString(), text: 'Half', calls: [call], omitted: ['text'] };
  let answer: (hello: Hello) => Buffer;

  const path = pathFor(join(home, '.pi', 'agent'), id);
  mkdirSync(dirname(path), { mode: 0o700 });
  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('data', (hello) => socket.write(answer(JSON.parse(`${hello}`))));
  });
  await once(server.listen(path), 'listening');
  chmodSync(path, 0o600);

  return (random, attempt) => {
    const snapshot = { incarnation: 'one', leaf: random.pick(entries).id, incomplete: false, reply };
    answer = (hello) => damagedLine({ ...hello, ...snapshot }, random);
    return attempt(async () => {
      const update = await firstUpdate(reader, id);
      return update?.type === 'reset' && update.state !== 'recorded' ? JSON.stringify(update) : undefined;
    });
  };
};

/** A client's first line, to the extension's server. A fault there is uncaught, and so ends the process. */
export const hellos: Target = async (folder) => {
  const path = pathFor(folder, 'session');
  const snapshot = (): Snapshot => ({ leaf: null, incomplete: false });
  await serve(path, { id: 'session', live: snapshot, stored: snapshot }, DEFAULT_LIMITS);

  return (random, attempt) => {
    const hello: Hello = {
      protocol: PROTOCOL,
      type: random.pick(['page', 'subscribe']),
      session: 'session',
      challenge: 'c',
    };
    return attempt(
      () =>
        new Promise((settle) => {
          const socket = connect(path).end(damagedLine(hello, random));
          socket
            .on('data', settle)
            .on('error', () => socket.destroy())
            .on('close', () => settle(undefined));
        }),
    );
  };
};
