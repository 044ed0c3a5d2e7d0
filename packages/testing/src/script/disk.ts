import { appendFileSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** One change to a store. An append can be torn, and anything else happens at once. */
type Write = { path: string; bytes: Buffer } | (() => void);

/** What a writer writes through. Nothing happens until it is flushed, so a test can play the writes out in pieces. */
export interface Disk {
  /** Adds to a file, which is made if need be. */
  append(path: string, data: string | Uint8Array): void;
  /** Puts a new file in a path's place, by way of a rename. */
  replace(path: string, data: string | Uint8Array): void;
  /** Any other change, such as a database transaction. */
  run(change: () => void): void;
  /** Carries out the waiting writes, or only the next `bytes` bytes of them. Says whether any are left. */
  flush(bytes?: number): boolean;
}

/** Makes a disk with nothing waiting. */
export function createDisk(): Disk {
  let waiting: Write[] = [];

  return {
    append: (path, data) => void waiting.push({ path, bytes: Buffer.from(data) }),
    replace: (path, data) =>
      void waiting.push(() => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(`${path}.tmp`, data);
        renameSync(`${path}.tmp`, path);
      }),
    run: (change) => void waiting.push(change),

    flush(bytes = Infinity) {
      const writes = joinAppends(waiting);
      let room = bytes;
      while (room > 0) {
        const write = writes.shift();
        if (!write) break;
        if (typeof write === 'function') {
          write();
          // A change that cannot be torn counts as a typical record.
          room -= 256;
          continue;
        }
        mkdirSync(dirname(write.path), { recursive: true });
        appendFileSync(write.path, write.bytes.subarray(0, room));
        if (write.bytes.length > room) writes.unshift({ path: write.path, bytes: write.bytes.subarray(room) });
        room -= write.bytes.length;
      }
      waiting = writes;
      return waiting.length > 0;
    },
  };
}

/** Runs of appends to one file become one, which makes a large store quick to write. */
function joinAppends(writes: Write[]): Write[] {
  const runs: ({ path: string; parts: Buffer[] } | (() => void))[] = [];
  for (const write of writes) {
    const last = runs.at(-1);
    if (typeof write === 'function') runs.push(write);
    else if (typeof last === 'object' && last.path === write.path) last.parts.push(write.bytes);
    else runs.push({ path: write.path, parts: [write.bytes] });
  }
  return runs.map((run) => (typeof run === 'function' ? run : { path: run.path, bytes: Buffer.concat(run.parts) }));
}
