import { createHash } from 'node:crypto';
import { createDisk, type Disk } from './disk.ts';
import type { Action, ScriptedEdit } from './script.ts';

/** A writer puts this wherever its agent stores what the person never saw: instructions, reasoning, summaries. */
export const HIDDEN = 'CANARY_HIDDEN';

/** What a writer works with. Ids and times are seeded, so one script always gives the same bytes. */
export interface WriterContext {
  home: string;
  /** The directory that the session runs in. */
  cwd: string;
  disk: Disk;
  /** A new UUID. */
  uuid(): string;
  /** A time a second after the last one. */
  now(): Date;
}

/** Writes one new session into an agent's store, as the agent would. */
export interface Writer {
  /** The session's id, as its reader lists it. */
  readonly id: string;
  /** Set where the store tells a reply that ends its turn from one that comes before a call. */
  readonly marksTurns?: boolean;
  prompt(text: string): void;
  reply(text: string): void;
  /** One response that runs these shell commands, after saying `text`. Only a writer that `marksTurns` is given a text. */
  call(calls: { id: string; command: string }[], text?: string): void;
  /** Results come in the order of their calls. */
  result(id: string, output: string, failed: boolean): void;
  /**
   * One response that edits a file, and its result. Where the agent keeps the whole file beside its patch, a line far from
   * the edit is `HIDDEN`. Left out where the agent has no tool that edits.
   */
  edit?(id: string, edit: ScriptedEdit): void;
  /** Left out where the agent has none. A prompt always follows. */
  undo?(turns: number): void;
  /** Left out where the agent has none. */
  compact?(): void;
  /** Releases what it holds, once the disk is flushed. */
  close?(): void;
}

/** Starts a session. Several may share a home. */
export type CreateWriter = (context: WriterContext) => Writer;

/** A context for one session. Sessions that share a home need different seeds. */
export function writerContext(home: string, { cwd = '/home/dev/shop', seed = 0 } = {}): WriterContext {
  let count = 0;
  let time = Date.UTC(2026, 0, 1) + seed * 60_000;
  return {
    home,
    cwd,
    disk: createDisk(),
    uuid: () =>
      createHash('md5')
        .update(`${seed} ${count++}`)
        .digest('hex')
        .replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-'),
    now() {
      time += 1000;
      return new Date(time);
    },
  };
}

/** Gives a script to a writer. Nothing reaches the store until the disk is flushed. */
export function play(writer: Writer, context: WriterContext, script: Iterable<Action>): void {
  const callId = () => `call_${context.uuid().replaceAll('-', '')}`;
  for (const action of script) {
    if (action.type === 'edit') need(writer, 'edit')(callId(), action);
    if (action.type === 'undo') need(writer, 'undo')(action.turns);
    if (action.type === 'compact') need(writer, 'compact')();
    if (action.type === 'prompt' || action.type === 'undo') writer.prompt(action.text);
    if (action.type === 'reply') writer.reply(action.text);
    if (action.type !== 'tool') continue;
    const calls = action.calls.map((call) => ({ ...call, id: callId() }));
    writer.call(calls, action.text);
    for (const { id, output, failed = false } of calls) if (output !== undefined) writer.result(id, output, failed);
  }
}

function need<K extends 'undo' | 'compact' | 'edit'>(writer: Writer, action: K): NonNullable<Writer[K]> {
  const method = writer[action];
  if (!method) throw new Error(`This writer has no ${action}. Leave it out of the script.`);
  return method.bind(writer) as NonNullable<Writer[K]>;
}

/** Writes a whole script as a new session, and gives its id. */
export function writeSession(
  createWriter: CreateWriter,
  home: string,
  script: Iterable<Action>,
  options?: Parameters<typeof writerContext>[1],
): string {
  const context = writerContext(home, options);
  const writer = createWriter(context);
  play(writer, context, script);
  context.disk.flush();
  writer.close?.();
  return writer.id;
}
