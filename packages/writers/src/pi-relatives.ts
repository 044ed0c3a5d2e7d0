import { basename, dirname, join } from 'node:path';
import { type CreateWriter, HIDDEN } from '@turntail/testing/script';
import { piWriter } from './pi.ts';

interface Line {
  type: string;
  id: string;
  customType?: string;
  message?: { role: string; content: object[]; attribution?: string; details?: { patch?: string } };
}

/** A writer that passes each of Pi's lines through `adapt`, and puts it in another file. */
const relative =
  (
    place: (home: string, cwd: string, path: string) => string,
    adapt: (line: Line, cwd: string) => object[],
  ): CreateWriter =>
  (context) => {
    const append = (path: string, data: string | Uint8Array): void => {
      const lines = adapt(JSON.parse(String(data)), context.cwd).map((line) => `${JSON.stringify(line)}\n`);
      context.disk.append(place(context.home, context.cwd, path), lines.join(''));
    };
    return piWriter({ ...context, disk: { ...context.disk, append } });
  };

/** Oh My Pi's first line, which is always 256 bytes with its newline. */
export function titleSlot(title: string, updatedAt = '2026-01-01T00:00:00.000Z'): object {
  const slot = { type: 'title', v: 1, title, updatedAt, pad: '' };
  return { ...slot, pad: ' '.repeat(255 - Buffer.byteLength(JSON.stringify(slot))) };
}

/** In place of a patch, Oh My Pi keeps the whole file as it was and as it became. */
function snapshotsOf(patch: string, cwd: string): object {
  const [name = '', , , ...lines] = patch.split('\n');
  const side = (sign: string) => lines.flatMap((line) => (line.startsWith(sign) ? `${line.slice(1)}\n` : [])).join('');
  const start = `${HIDDEN}\none\ntwo\nthree\n`;
  return {
    op: 'update',
    path: `${cwd}/${name.slice('--- '.length)}`,
    oldText: start + side('-'),
    newText: start + side('+'),
  };
}

/** Writes a session as Oh My Pi 18.2 does, with a message of the agent's own after each prompt. */
export const ohMyPiWriter = relative(
  (home, cwd, path) => join(home, '.omp', 'agent', 'sessions', `-${basename(cwd)}`, basename(path)),
  (line, cwd) => {
    if (line.type === 'session') return [titleSlot(''), line];
    if (line.message?.details?.patch) line.message.details = snapshotsOf(line.message.details.patch, cwd);
    const message = { role: 'user', content: HIDDEN, attribution: 'agent' };
    return [line.type === 'custom_message' ? { ...line, type: 'message', message } : line];
  },
);

/** Writes a session as Oh My OpenCode does, with a reminder to the model on the end of each result. */
export const ohMyOpenCodeWriter = relative(
  (home, _cwd, path) => join(home, '.omo', 'agent', 'sessions', basename(dirname(path)), basename(path)),
  (line) => {
    const { message } = line;
    if (message?.role === 'system')
      return [{ ...line, type: 'custom', customType: 'pi-rules.scan', message: undefined }];
    if (message?.role === 'toolResult') {
      message.content.push({ type: 'text', text: `<system-reminder>${HIDDEN}</system-reminder>` });
    }
    return [line];
  },
);
