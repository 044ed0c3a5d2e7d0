import type { Abortable, Draft, Entry, OpenSession, Slice } from '@turntail/core';
import { piToolCall } from '@turntail/reader-pi';
import { type Address, ask } from './client.ts';
import { Link } from './link.ts';
import type { LiveReply, Snapshot } from './protocol.ts';

/** An object with some members replaced. The others, getters included, stay the original's. */
const extend = <T extends object>(base: T, members: Partial<T>): T => Object.setPrototypeOf(members, base);

/**
 * A session as a running Pi has it. Stored entries always come from the file, read back from the leaf that Pi names.
 * The unfinished reply is added only once a feed has attached, so no export, search or cursor ever holds it.
 */
export async function liveSession(
  stored: OpenSession,
  find: () => Address | undefined,
  opening: Abortable = {},
): Promise<OpenSession> {
  let link: Link | undefined;
  let snapshot: Snapshot | undefined;

  async function hear(): Promise<Snapshot | undefined> {
    if (link) {
      // A silent Pi must not delay what the file has to say, so its answer is not awaited.
      link.look();
      return link.snapshot;
    }
    const address = find();
    return address && ask(address);
  }

  const session = extend(stored, {
    get state() {
      if (!snapshot) return 'recorded';
      return snapshot.incomplete ? 'incomplete' : 'live';
    },

    async attach(wake, signal) {
      link = new Link(find, wake, signal);
      await link.look();
    },

    async refresh(options) {
      // Pi writes a record before it names it, so a file that is looked at second always has the leaf.
      const heard = await hear();
      const change = await stored.refresh(options);
      const hasMoved = heard?.leaf !== snapshot?.leaf || heard?.reply !== snapshot?.reply;
      snapshot = heard;
      stored.select?.(heard?.leaf);
      return change ?? (hasMoved ? { type: 'appended' } : undefined);
    },

    walk(options) {
      const walk = stored.walk(options);
      const reply = options?.from ? undefined : snapshot?.reply;
      if (!reply) return walk;
      return extend(walk, {
        async *[Symbol.asyncIterator]() {
          yield draftOf(reply);
          yield* walk;
        },
      });
    },

    async slice(options) {
      const reply = options.from ? undefined : snapshot?.reply;
      const entry = reply && stored.present(draftOf(reply), options.view);
      if (!entry) return stored.slice(options);
      // A page's cursor names a stored entry, so it keeps one even at a limit of 1.
      return append(await stored.slice({ ...options, limit: Math.max(1, options.limit - 1) }), entry);
    },
  });

  if (find()) await session.refresh(opening);
  return session;
}

function draftOf({ id, timestamp, text, calls, omitted }: LiveReply): Draft {
  const tools = calls.map((call) => ({ ...piToolCall(call.id, call.name, call.input), ...call }));
  return { id, role: 'assistant', timestamp, text, tools, omitted, provisional: true };
}

function append({ page, marks, ...rest }: Slice, entry: Entry): Slice {
  return {
    ...rest,
    page: { ...page, entries: [...page.entries, entry], total: page.total === null ? null : page.total + 1 },
    marks: marks.map(({ position, newer }) => ({ position, newer: newer + 1 })),
  };
}
