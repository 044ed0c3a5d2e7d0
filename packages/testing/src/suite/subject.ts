import type { Reader, ReaderOptions } from '@turntail/core';
import fc from 'fast-check';
import { onTestFinished } from 'vitest';
import { tempHome } from '../homes.ts';
import { type Action, type CreateWriter, type Disk, play, writerContext } from '../script/index.ts';

/** What `testReader` takes. */
export interface ReaderSubject {
  /** The reader's factory. */
  reader(options: ReaderOptions): Reader;
  /** Writes scripted conversations in the agent's own format. */
  writer: CreateWriter;
  /** A folder of recorded cases, each with a `home` folder and a `truth.json`. */
  fixtures?: string | URL;
  /** False for an agent that stores no results, whose finished calls are `unknown`. */
  outcomes?: boolean;
  /** How many conversations each property is tried on. Default 25. */
  runs?: number;
}

/** A session that is being written, in a home of its own. */
export interface Stage {
  home: string;
  cwd: string;
  id: string;
  disk: Disk;
  /** Queues a script's writes on the disk. */
  queue(script: Iterable<Action>): void;
  /** Writes a script. */
  write(script: Iterable<Action>): void;
  /** A reader of this home, which is closed when the test ends. */
  reader(options?: ReaderOptions): Reader;
  /** Lets go of the store, so that its files can be tampered with. */
  finish(): void;
}

/** Starts a session that is cleaned up when the current test ends. */
export function stage(subject: Pick<ReaderSubject, 'reader' | 'writer'>, script: Iterable<Action> = []): Stage {
  const context = writerContext(tempHome());
  const { home, cwd, disk } = context;
  const writer = subject.writer(context);
  let isFinished = false;
  const staged: Stage = {
    home,
    cwd,
    id: writer.id,
    disk,
    queue: (actions) => play(writer, context, actions),
    write(actions) {
      staged.queue(actions);
      disk.flush();
    },
    reader(options) {
      const reader = subject.reader({ home, ...options });
      onTestFinished(() => reader.close());
      return reader;
    },
    finish() {
      if (!isFinished) writer.close?.();
      isFinished = true;
    },
  };
  onTestFinished(staged.finish);
  const actions = [...script];
  if (actions.length) staged.write(actions);
  return staged;
}

/** Which of the optional actions a writer has. */
export function abilitiesOf(subject: ReaderSubject): Record<'undo' | 'compact' | 'edit' | 'marksTurns', boolean> {
  const writer = subject.writer(writerContext(tempHome()));
  writer.close?.();
  return {
    undo: writer.undo !== undefined,
    compact: writer.compact !== undefined,
    edit: writer.edit !== undefined,
    marksTurns: writer.marksTurns === true,
  };
}

/** Tries a property on a fixed seed, or on `TURNTAIL_SEED` with `TURNTAIL_RUNS` runs. */
export function check<T>(
  subject: ReaderSubject,
  inputs: fc.Arbitrary<T>,
  holds: (input: T) => Promise<void>,
): Promise<void> {
  const { TURNTAIL_SEED, TURNTAIL_RUNS } = process.env;
  return fc.assert(fc.asyncProperty(inputs, holds), {
    seed: Number(TURNTAIL_SEED ?? 1),
    numRuns: Number(TURNTAIL_RUNS ?? subject.runs ?? 25),
    includeErrorInReport: true,
  });
}
