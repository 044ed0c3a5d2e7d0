// The alternatives: the agents' own libraries, ripgrep, and the least that plain Node can do.
import { execFile } from 'node:child_process';
import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { LAST_REPLY } from '../landmarks.ts';
import type { Job, Trial } from './trial.ts';

interface Said {
  message?: { role?: string; content?: string | { type: string; text?: string }[] };
}

interface ClaudeSdk {
  getSessionMessages(id: string): Promise<Said[]>;
  listSessions(options: { limit: number }): Promise<{ summary?: string }[]>;
}

interface PiLibrary {
  SessionManager: { open(path: string): { getBranch(): Said[] } };
}

const loadPeer = <T>({ peers }: Job, name: string): Promise<T> =>
  import(pathToFileURL(join(peers, `${name}.mjs`)).href);

function lastText(records: Said[]): string | undefined {
  const content = records.at(-1)?.message?.content;
  return typeof content === 'string' ? content : content?.at(-1)?.text;
}

export const THEIRS = {
  /** Reads the last bytes and parses each line, giving the records no meaning. */
  floor:
    async ({ path, argument }) =>
    async () => {
      const descriptor = openSync(path, 'r');
      const bytes = Buffer.allocUnsafe(Number(argument));
      readSync(descriptor, bytes, 0, bytes.length, fstatSync(descriptor).size - bytes.length);
      closeSync(descriptor);
      const records: Said[] = [];
      for (let end = bytes.length - 1; end > 0; ) {
        const start = bytes.lastIndexOf(10, end - 1);
        records.push(JSON.parse(bytes.toString('utf8', start + 1, end)));
        end = start;
      }
      return records.slice(0, 5).some((record) => lastText([record]) === LAST_REPLY) && LAST_REPLY;
    },
  parseAll:
    async ({ path }) =>
    async () => {
      let answer: string | undefined;
      for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) {
        const record: Said = JSON.parse(line);
        if (record.message?.role === 'assistant') answer = lastText([record]);
      }
      return answer;
    },
  async sdkPage(job) {
    const sdk = await loadPeer<ClaudeSdk>(job, 'claude');
    return async () => lastText((await sdk.getSessionMessages(job.id)).slice(-50));
  },
  async sdkList(job) {
    const sdk = await loadPeer<ClaudeSdk>(job, 'claude');
    return async () =>
      (await sdk.listSessions({ limit: Number(job.argument) })).filter(({ summary }) => summary).length;
  },
  async piPage(job) {
    const { SessionManager } = await loadPeer<PiLibrary>(job, 'pi');
    return async () => lastText(SessionManager.open(job.path).getBranch().slice(-50));
  },
  ripgrep:
    async ({ path, argument }) =>
    () =>
      new Promise((resolve) =>
        execFile('rg', ['-i', '-F', '-c', String(argument), path], (_error, output) => resolve(output !== '')),
      ),
} satisfies Record<string, Trial>;
