import type { Socket } from 'node:net';
import { parseJson } from '@turntail/core/provider';

const NEWLINE = 10;

/** Calls back with each line's JSON. A line that is too long, or is not JSON, destroys the socket. */
export function onJsonLines(socket: Socket, maxBytes: number, receive: (value: unknown) => void): void {
  let held = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    while (!socket.destroyed) {
      const end = held.indexOf(NEWLINE);
      if ((end < 0 ? held.length : end) >= maxBytes) socket.destroy();
      if (end < 0 || socket.destroyed) return;
      const value = parseJson(held.toString('utf8', 0, end));
      held = held.subarray(end + 1);
      if (value === undefined) socket.destroy();
      else receive(value);
    }
  });
}
