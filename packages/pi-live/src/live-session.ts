import { dirname } from 'node:path';
import type { Abortable } from '@turntail/core';
import type { Bookmark, OpenSession } from '@turntail/core/internal';
import { type Draft, dependOn } from '@turntail/core/provider';
import { piToolCall } from '@turntail/reader-pi';
import { type Answer, ask, findSocket } from './client.ts';
import { Link } from './link.ts';
import type { LiveReply, Snapshot } from './protocol.ts';

type RefreshOptions = Parameters<OpenSession['refresh']>[0];

/** An object with some members replaced. The others, getters included, stay the original's. */
const extend = <T extends object>(base: T, members: Partial<T>): T => Object.setPrototypeOf(members, base);

/**
 * A session as a running Pi has it. Stored entries always come from the file, read back from the leaf that Pi names.
 * The unfinished reply is added only once a feed has attached, so no export, search or cursor ever holds it.
 * With `isRedacted` it is held back, since the first half of a secret streams by before a rule can know it for one.
 */
export async function liveSession(
  stored: OpenSession,
  sockets: readonly string[],
  { isRedacted, ...opening }: { isRedacted?: boolean } & Abortable = {},
): Promise<OpenSession> {
  const find = () => findSocket(sockets, stored.id);
  const folders = sockets.map((path) => dirname(path));
  let link: Link | undefined;
  let snapshot: Snapshot | undefined;
  const replyAbove = (from: Bookmark | undefined) => (from || isRedacted ? undefined : snapshot?.reply);

  /** Pi writes a record before it names it, so a file that is looked at after hearing from Pi always has the leaf. */
  function catchUp(heard: Answer, options: RefreshOptions): ReturnType<OpenSession['refresh']> {
    if (heard instanceof Error) throw heard;
    const isSame =
      heard?.leaf === snapshot?.leaf && heard?.reply === snapshot?.reply && heard?.incomplete === snapshot?.incomplete;
    snapshot = heard;
    stored.select?.(heard?.leaf);
    const change = stored.refresh(options);
    return isSame ? change : Promise.resolve(change).then((found) => found ?? { type: 'appended' });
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

    refresh(options) {
      // A socket that appears there ends a quiet subscription's rest.
      if (link) for (const folder of folders) dependOn(folder);
      // A silent Pi must not delay what the file has to say, so a subscription does not wait for its answer.
      link?.look();
      const address = link ? undefined : find();
      return address ? ask(address).then((heard) => catchUp(heard, options)) : catchUp(link?.answer, options);
    },

    walk(options) {
      const walk = stored.walk(options);
      const reply = replyAbove(options?.from);
      if (!reply) return walk;
      return extend(walk, {
        async *[Symbol.asyncIterator]() {
          yield draftOf(reply);
          yield* walk;
        },
      });
    },

    async slice(options) {
      const reply = replyAbove(options.from);
      const provisional = reply && stored.present(draftOf(reply), options.view);
      const slice = await stored.slice(options);
      if (!provisional) return slice;
      const marks = slice.marks.map(({ position, newer }) => ({ position, newer: newer + 1 }));
      return { ...slice, provisional, marks };
    },
  });

  if (find()) await session.refresh(opening);
  return session;
}

function draftOf({ id, timestamp, text, calls, omitted }: LiveReply): Draft {
  const tools = calls.map((call) => ({ ...piToolCall(call.id, call.name, call.input), ...call }));
  return { id, role: 'assistant', timestamp, text, tools, omitted, provisional: true, endsTurn: false };
}
