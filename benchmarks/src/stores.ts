// Seeded stores, written by the same writers as the property tests use.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Action,
  type CreateWriter,
  compact,
  play,
  prompt,
  reply,
  tool,
  writerContext,
} from '@turntail/testing/script';
import { DEEP_PROMPT, EARLY_WORD, LAST_REPLY } from './landmarks.ts';

export const MIB = 1024 * 1024;

const WORDS = 'the cart price order total tax item const return import export test build error value file line'.split(
  ' ',
);
const TURNS_PER_COMPACTION = 60;
const TURNS_PER_FLUSH = 20;

/** A session on disk that can still be added to. */
export interface SyntheticSession {
  home: string;
  id: string;
  /** How many prompts it was written with. */
  prompts: number;
  append(script: Action[]): void;
  close(): void;
}

/** Random numbers from 0 to 1, the same for one seed. */
function seeded(seed: number): () => number {
  let state = seed + 1;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

/** Makes turns of one to six commands, whose outputs run from 80 B to 40 KB, evenly on a log scale. */
export function turnMaker(seed: number): () => Action[] {
  const random = seeded(seed);
  const pick = () => WORDS[Math.floor(random() * WORDS.length)];
  const pool = (rare: string) =>
    Array.from({ length: 20_000 }, (_, index) => (index % 12 ? pick() : `${rare}\n`)).join(' ');
  const [ascii, accented] = [pool('"x"'), pool('цена€')];
  const text = (length: number, source = ascii) =>
    source
      .slice(Math.floor(random() * 40_000))
      .slice(0, length)
      .trim();
  const output = () => text(80 * 500 ** random(), random() < 0.3 ? accented : ascii);
  return () => [
    prompt(text(200)),
    ...Array.from({ length: 1 + Math.floor(random() * 6) }, () => tool({ command: text(60), output: output() })),
    reply(text(600)),
  ];
}

/** The bytes of all the files below a folder. */
const bytesIn = (folder: string): number =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((item) => item.isFile())
    .reduce((sum, item) => sum + statSync(join(item.parentPath, item.name)).size, 0);

/** Writes a session of about this size. Every one starts and ends with the same turns, so that their pages compare. */
export function writeLargeSession(createWriter: CreateWriter, home: string, bytes: number): SyntheticSession {
  const context = writerContext(home);
  const writer = createWriter(context);
  let prompts = 0;
  const append = (script: Action[]) => {
    prompts += script.filter(({ type }) => type === 'prompt').length;
    play(writer, context, script);
    context.disk.flush();
  };

  const filler = turnMaker(1);
  const ending = [
    ...Array.from({ length: TURNS_PER_FLUSH }, turnMaker(2)).flat(),
    prompt('Anything else?'),
    reply(LAST_REPLY),
  ];
  append([prompt(`Have you been to ${EARLY_WORD}?`), ...ending, prompt(DEEP_PROMPT)]);
  for (let turns = 0; turns === 0 || bytesIn(home) < bytes - 2 * MIB; turns += TURNS_PER_FLUSH) {
    if (writer.compact && turns > 0 && turns % TURNS_PER_COMPACTION === 0) append([compact()]);
    append(Array.from({ length: TURNS_PER_FLUSH }, filler).flat());
  }
  append(ending);
  return { home, id: writer.id, prompts, append, close: () => writer.close?.() };
}
