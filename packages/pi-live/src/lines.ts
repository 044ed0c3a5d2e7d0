import type { Socket } from 'node:net';

const NEWLINE = 10;

/** Calls back with each line's JSON. A line that is too long, or is not JSON, destroys the socket. */
export function onJsonLines(socket: Socket, mostBytes: number, receive: (value: unknown) => void): void {
  let held = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    while (!socket.destroyed) {
      const end = held.indexOf(NEWLINE);
      if ((end < 0 ? held.length : end) >= mostBytes) socket.destroy();
      if (end < 0 || socket.destroyed) return;
      const value = parse(held.toString('utf8', 0, end));
      held = held.subarray(end + 1);
      if (value === undefined) socket.destroy();
      else receive(value);
    }
  });
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
