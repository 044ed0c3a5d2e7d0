// The stores of the home suite: a year of small sessions, and single sessions that are each awkward in one way.
import { appendFileSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Action,
  play,
  prompt,
  reply,
  tool,
  undo,
  type WriterContext,
  writerContext,
  writeSession,
} from '@turntail/testing/script';
import { writerFor } from '@turntail/writers';
import { realWriterFor } from '@turntail/writers/real-mix';
import { filesIn } from '../files.ts';
import { MIB } from '../stores.ts';
import { COMMON_WORD, RARE_WORD } from './job.ts';

/** Whose each session is, in turn. */
export const OWNERS = 'codex claude pi codex claude kimi codex claude cursor codex opencode dsh'.split(' ');
const MINUTES_IN_YEAR = 525_600;
/** A prime, so that every provider has sessions in every directory. */
const DIRECTORIES = 199;
const SCREENSHOT_BYTES = 2 * MIB;

/** A session of a home. */
export interface Written {
  provider: string;
  id: string;
  cwd: string;
  hasRareWord: boolean;
}

const turn = (words = ''): Action[] => [
  prompt(`What is in the ${COMMON_WORD}? ${words}`),
  tool({ command: 'cat order.json', output: 'item: price and tax\n'.repeat(15) }),
  reply('It is the sum of the prices. '.repeat(10)),
];

/** A context that notes the files that are appended to. */
function notingPaths(context: WriterContext, paths: Set<string>): WriterContext {
  function append(path: string, data: string | Uint8Array): void {
    paths.add(path);
    context.disk.append(path, data);
  }
  return { ...context, disk: { ...context.disk, append } };
}

/** Writes a session whose files have the time of its last record, as an agent's own do. The seed is its start, in minutes. */
export function writeDated(provider: string, home: string, script: Action[], place: { cwd: string; seed: number }) {
  const paths = new Set<string>();
  const context = notingPaths(writerContext(home, place), paths);
  const writer = realWriterFor(provider)(context);
  play(writer, context, script);
  context.disk.flush();
  const now = context.now();
  for (const path of paths) utimesSync(path, now, now);
  return { writer, now };
}

/** Writes sessions of one turn, oldest first, evenly over a year. */
export function writeHome(home: string, count: number): Written[] {
  /** The last connection to a database makes a checkpoint as it closes, so each provider's first stays open. */
  const closers = new Map<string, () => void>();
  const sessions = Array.from({ length: count }, (_, index): Written => {
    const provider = OWNERS[index % OWNERS.length] as string;
    const cwd = `/home/dev/project${index % DIRECTORIES}`;
    const seed = Math.floor((index / count - 1) * MINUTES_IN_YEAR);
    const hasRareWord = index % 101 === 0;
    const { writer, now } = writeDated(provider, home, turn(hasRareWord ? RARE_WORD : ''), { cwd, seed });
    const name = { id: writer.id, thread_name: `Thread ${index}`, updated_at: now };
    if (provider === 'codex') appendFileSync(join(home, '.codex', 'session_index.jsonl'), `${JSON.stringify(name)}\n`);
    if (closers.has(provider)) writer.close?.();
    else closers.set(provider, () => writer.close?.());
    return { provider, id: writer.id, cwd, hasRareWord };
  });
  for (const close of closers.values()) close();
  return sessions;
}

/** The file whose name has a session's id. */
export const fileOf = (home: string, id: string): string => filesIn(home).find((path) => path.includes(id)) ?? '';

/** Writes a Claude Code session with a screenshot in each prompt. */
export function writeScreenshots(home: string, prompts: number): string {
  const id = writeSession(writerFor('claude'), home, Array.from({ length: prompts }, () => turn()).flat());
  const source = { type: 'base64', media_type: 'image/png', data: 'iVBO'.repeat(SCREENSHOT_BYTES / 4) };
  const path = fileOf(home, id);
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  writeFileSync(path, '');
  for (const record of lines.map((line) => JSON.parse(line))) {
    if (record.promptSource) {
      record.message.content = [
        { type: 'text', text: record.message.content },
        { type: 'image', source },
      ];
    }
    appendFileSync(path, `${JSON.stringify(record)}\n`);
  }
  return id;
}

/** Writes a Codex thread that keeps one turn and undoes the next, again and again. Each undo starts a file. */
export function writeUndoneThread(home: string, undos: number): string {
  const round = () => [prompt('Not this'), undo(1, `And in the ${COMMON_WORD} now?`), reply('The same.')];
  return writeSession(writerFor('codex'), home, [...turn(), ...Array.from({ length: undos }, round).flat()]);
}

/** Gives evenly spread prompts of a Claude Code session a parent that was never written. */
export function loseParents(path: string, count: number): void {
  const bytes = readFileSync(path);
  const opening = '{"parentUuid":"';
  for (let index = 1; index <= count; index++) {
    const inPrompt = bytes.indexOf('"promptSource"', Math.floor((index * bytes.length) / (count + 2)));
    bytes.write('zz', bytes.lastIndexOf(opening, inPrompt) + opening.length);
  }
  writeFileSync(path, bytes);
}

/** Appends a turn, and gives the file's size before it. */
export function appendTurn(path: string, append: (script: Action[]) => void): number {
  const { size } = statSync(path);
  append(turn());
  return size;
}
