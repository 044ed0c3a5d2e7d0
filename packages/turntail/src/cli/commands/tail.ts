import type { Entry } from '@turntail/core';
import { applyUpdate, createFeed, type ResetReason, type Update } from '@turntail/feed';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { renderCall, renderEntry, renderHeading } from '../render.ts';
import { type Paint, plainJson, plainLine } from '../terminal.ts';

/** How many printed entries are remembered, to tell what is new in one that changes. */
const REMEMBERED = 200;

const RESET_NOTES: Partial<Record<ResetReason, string>> = {
  branch: 'The conversation was rewound.',
  rewritten: 'The transcript was rewritten.',
  overflow: 'Too much happened at once to show it all.',
};

/** Adds `turntail tail`. */
export function addTail(program: Command, withContext: WithContext): void {
  addCommand(program, 'tail [session]', "follow a session live; by default, this directory's latest")
    .option('-n, --limit <count>', 'how many entries to start with', parseCount, 20)
    .action((name: string | undefined, flags: CommonFlags & { limit: number }) =>
      withContext(flags, async (context) => {
        const { out, signal } = context;
        const { reader, ref } = await findSession(context, name);
        let printed: readonly Entry[] = [];
        for await (const update of createFeed().subscribe(reader, ref, { limit: flags.limit, signal })) {
          const lines = flags.json ? [plainJson(update)] : renderUpdate(update, printed, out.paint);
          if (lines.length) await out.print(lines.join('\n'));
          printed = applyUpdate(printed, update).slice(-REMEMBERED);
        }
      }),
    );
}

/** What is printed stays, so an update is told as what it adds. */
function renderUpdate(update: Update, printed: readonly Entry[], paint: Paint): string[] {
  const news = (entries: Entry[]) =>
    entries.flatMap((entry) =>
      renderNews(
        printed.find(({ id }) => id === entry.id),
        entry,
        paint,
      ),
    );
  switch (update.type) {
    case 'change':
      return news([...update.replace, ...update.append]);
    case 'unavailable':
      return ['', paint.yellow(`— ${plainLine(update.message)} Waiting for it.`)];
    case 'reset': {
      const { entries } = update.page;
      if (!printed.length) return [...renderHeading(update.session, paint), ...news(entries)];
      const note = RESET_NOTES[update.reason];
      if (!note) return news(entries);
      // The last entry that still stands is printed again, to show where the conversation goes on from.
      const common = entries.findLastIndex((entry) => printed.some(({ id }) => id === entry.id));
      const rest = entries.slice(Math.max(0, common)).flatMap((entry) => renderEntry(entry, paint));
      return ['', paint.yellow(`— ${note}${rest.length ? ' It goes on from here:' : ''}`), ...rest];
    }
    default:
      return [];
  }
}

function renderNews(before: Entry | undefined, now: Entry, paint: Paint): string[] {
  // Streamed text would be printed again with every word, so it waits until it is stored.
  if (now.role === 'assistant' && now.provisional) return [];
  if (before?.role !== 'assistant' || now.role !== 'assistant')
    return before?.text === now.text ? [] : renderEntry(now, paint);
  const text = now.text.startsWith(before.text) ? now.text.slice(before.text.length) : now.text;
  const tools = now.tools.filter(
    (call) => !before.tools.some(({ id, status }) => id === call.id && status === call.status),
  );
  return text.trim() ? renderEntry({ ...now, text, tools }, paint) : tools.flatMap((call) => renderCall(call, paint));
}
