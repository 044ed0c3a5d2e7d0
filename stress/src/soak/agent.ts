import {
  type Action,
  type CreateWriter,
  play,
  prompt,
  reply,
  tool,
  undo,
  writerContext,
} from '@turntail/testing/script';
import type { Random } from '../random.ts';

/** A session that is being written. */
export interface Agent {
  provider: string;
  id: string;
  /** Writes a little more, often ending in the middle of a record. */
  step(): void;
  /** Finishes what it was writing. */
  finish(): void;
}

/** Starts a session with more entries than a viewer's page, so that what a new viewer holds does not grow. */
export function startAgent(provider: string, create: CreateWriter, home: string, seed: number, random: Random): Agent {
  const context = writerContext(home, { seed, cwd: `/home/dev/project-${seed}` });
  const writer = create(context);
  let count = 0;
  let isWriting = false;

  function queueTurn(opening: (text: string) => Action): void {
    const call = tool({ command: `echo ${++count}`, output: `Output ${count}` });
    play(writer, context, [opening(`Question ${count}`), call, reply(`Answer ${count}`)]);
  }

  while (count < 4) queueTurn(prompt);
  context.disk.flush();
  return {
    provider,
    id: writer.id,
    step() {
      if (!isWriting) queueTurn(writer.undo && random.below(5) === 0 ? (text) => undo(1, text) : prompt);
      isWriting = context.disk.flush(1 + random.below(3000));
    },
    finish() {
      context.disk.flush();
      writer.close?.();
    },
  };
}
