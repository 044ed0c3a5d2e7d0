// Seeded stores, written by the same writers as the property tests use.
import { statSync } from 'node:fs';
import { type Action, type CreateWriter, compact, play, prompt, reply, writerContext } from '@turntail/testing/script';
import { realWriterFor, turnMaker } from '@turntail/writers/real-mix';
import { filesIn } from './files.ts';
import { DEEP_PROMPT, EARLY_WORD, LAST_REPLY } from './landmarks.ts';

export const MIB = 1024 * 1024;

const TURNS_PER_COMPACTION = 30;
const TURNS_PER_FLUSH = 10;

/** A session on disk that can still be added to. */
export interface SyntheticSession {
  home: string;
  id: string;
  /** How many prompts it was written with. */
  prompts: number;
  append(script: Action[]): void;
  close(): void;
}

const bytesIn = (folder: string): number => filesIn(folder).reduce((sum, path) => sum + statSync(path).size, 0);

/** These agents write a whole session, or the whole list of its records, at each change, so theirs never grow as large. */
export const LARGEST_MIB: Record<string, number> = { cline: 40, 'cursor-editor': 40 };

/** Writes a session of about this size. Every one starts and ends with the same turns, so that their pages compare. */
export function writeLargeSession(
  provider: string,
  home: string,
  bytes: number,
  createWriter: CreateWriter = realWriterFor(provider),
): SyntheticSession {
  const context = writerContext(home);
  const writer = createWriter(context);
  let prompts = 0;
  const append = (script: Action[]) => {
    prompts += script.filter(({ type }) => type === 'prompt').length;
    play(writer, context, script);
    context.disk.flush();
  };

  const turnsOf = (seed: number) => turnMaker(provider, seed, writer.edit !== undefined);
  const filler = turnsOf(1);
  const ending = [
    ...Array.from({ length: TURNS_PER_FLUSH }, turnsOf(2)).flat(),
    prompt('Anything else?'),
    reply(LAST_REPLY),
  ];
  append([prompt(`Have you been to ${EARLY_WORD}?`), ...ending, prompt(DEEP_PROMPT)]);
  for (
    let turns = 0;
    turns === 0 || bytesIn(home) < Math.min(bytes, (LARGEST_MIB[provider] ?? Infinity) * MIB) - MIB;
    turns += TURNS_PER_FLUSH
  ) {
    if (writer.compact && turns > 0 && turns % TURNS_PER_COMPACTION === 0) append([compact()]);
    append(Array.from({ length: TURNS_PER_FLUSH }, filler).flat());
  }
  append(ending);
  return { home, id: writer.id, prompts, append, close: () => writer.close?.() };
}
