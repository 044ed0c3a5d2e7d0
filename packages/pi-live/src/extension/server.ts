import { randomUUID } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { onJsonLines } from '../lines.ts';
import { FRAME_BYTES, type Frame, type Hello, PROTOCOL, type Refusal, type Snapshot } from '../protocol.ts';
import type { Limits } from './limits.ts';
import { listenPrivately } from './listen.ts';

const HELLO_BYTES = 1024;

/** The session that a server tells of. */
export interface Served {
  id: string;
  /** What a subscriber sees now. */
  live(): Snapshot;
  /** The selected branch as far as it is stored. */
  stored(): Snapshot;
}

/**
 * Serves a session, and gives the function that stops. It looks for changes on a timer: some of Pi's records come with
 * no event, and this way no handler ever touches a socket. Nothing here keeps Pi's process alive.
 */
export async function serve(path: string, session: Served, limits: Limits): Promise<() => void> {
  const incarnation = randomUUID();
  const waiting = new Set<Socket>();
  const pages = new Set<Socket>();
  const subscribers = new Map<Socket, { challenge: string; sent?: string }>();

  function send(socket: Socket, challenge: string, snapshot: Snapshot): void {
    const frame: Frame = { protocol: PROTOCOL, session: session.id, incarnation, challenge, ...snapshot };
    const line = Buffer.from(`${JSON.stringify(frame)}\n`);
    // A client that is a whole frame's limit behind is too slow to keep.
    if (socket.writableLength > FRAME_BYTES || line.length > FRAME_BYTES) socket.destroy();
    else socket.write(line);
  }

  function publish(): void {
    if (subscribers.size === 0) return;
    const snapshot = session.live();
    const json = JSON.stringify(snapshot);
    for (const [socket, subscriber] of subscribers) {
      if (subscriber.sent !== json) send(socket, subscriber.challenge, snapshot);
      subscriber.sent = json;
    }
  }

  function refuse(socket: Socket, challenge: string, refused: Refusal['refused']): void {
    const refusal: Refusal = { protocol: PROTOCOL, session: session.id, challenge, refused, limit: limits[refused] };
    socket.end(`${JSON.stringify(refusal)}\n`, () => socket.destroy());
  }

  function admit(socket: Socket): void {
    if (waiting.size >= limits.handshakes) return void socket.destroy();
    waiting.add(socket.unref());
    const deadline = setTimeout(() => socket.destroy(), limits.handshakeMs).unref();
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      clearTimeout(deadline);
      for (const pool of [waiting, pages, subscribers]) pool.delete(socket);
    });
    onJsonLines(socket, HELLO_BYTES, (value) => {
      const hello = waiting.delete(socket) && isHello(value) && value.session === session.id ? value : undefined;
      if (hello?.type === 'subscribe') {
        if (subscribers.size >= limits.subscriptions) return refuse(socket, hello.challenge, 'subscriptions');
        clearTimeout(deadline);
        subscribers.set(socket, { challenge: hello.challenge });
        publish();
      } else if (hello?.type === 'page') {
        if (pages.size >= limits.pages) return refuse(socket, hello.challenge, 'pages');
        pages.add(socket);
        send(socket, hello.challenge, session.stored());
        socket.end();
      } else socket.destroy();
    });
  }

  const server = createServer(admit).unref();
  server.maxConnections = limits.sockets;
  const stopListening = await listenPrivately(server, path);
  // A failed accept, as when descriptors run out, costs that client and must not cost Pi its life.
  server.on('error', () => {});
  const timer = setInterval(publish, limits.intervalMs).unref();

  return () => {
    clearInterval(timer);
    stopListening();
    for (const socket of [...waiting, ...pages, ...subscribers.keys()]) socket.destroy();
  };
}

function isHello(value: unknown): value is Hello {
  const hello = value as Partial<Hello> | null;
  return hello?.protocol === PROTOCOL && typeof hello.challenge === 'string';
}
