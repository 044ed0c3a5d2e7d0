import type { Diagnostic, Entry, Page } from '@turntail/core';
import type { FoundSession } from '@turntail/core/internal';
import { type Command, Option } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { renderEntry, renderHeading } from '../render.ts';
import { plainJson, plainJsonText, plainLine } from '../terminal.ts';
import { warnOfSkips } from '../warnings.ts';

type Flags = CommonFlags & { full?: boolean; all?: boolean; around?: string; limit?: number };

/** Few enough that the entry in the middle is still on the screen, or just above it. */
const AROUND_ENTRIES = 7;

/** Adds `turntail show`. */
export function addShow(program: Command, withContext: WithContext): void {
  addCommand(program, 'show [session]', "print a session; by default, this directory's latest")
    .option('--full', 'include tool calls, with their diffs and output')
    .option('--all', 'print the whole session, not only its newest page')
    .addOption(new Option('--around <entry>', 'print the page around an entry that search found').conflicts('all'))
    .option('-n, --limit <count>', 'how many entries the page has', parseCount)
    .action((name: string | undefined, flags: Flags) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const found = await findSession(context, name);
        const { reader, ref, session } = found;
        const view = flags.full ? 'full' : 'conversation';
        const page = flags.all ? undefined : await readPage(found, flags, signal);
        let skipped = page?.diagnostics;
        const onDiagnostics = (diagnostics: Diagnostic[]) => {
          skipped = diagnostics;
        };

        if (flags.json && page) return out.print(plainJson({ session, ...page }));
        if (flags.json) {
          const { exportSession } = await import('@turntail/export');
          const document = await exportSession(reader, ref, { format: 'json', view, signal, onDiagnostics });
          for await (const chunk of document) await out.write(plainJsonText(chunk));
          return warnOfSkips(err, skipped);
        }

        await out.print(renderHeading(session, out.paint).join('\n'));
        if (page?.hasMore) await out.print(out.paint.dim('\n— Earlier entries are left out. Add --all to see them.'));
        for await (const entry of page?.entries ?? reader.entries(ref, { view, signal, onDiagnostics })) {
          const lines = renderEntry(entry, out.paint);
          if (isNamedBy(flags.around, entry)) lines.splice(0, 1, '', out.paint.yellow(`▼ ${plainLine(entry.id)}`));
          if (lines.length) await out.print(lines.join('\n'));
        }
        if (page?.newer) await out.print(out.paint.dim('\n— Later entries are left out. Raise --limit to see more.'));
        await warnOfSkips(err, skipped);
      }),
    );
}

async function readPage({ reader, ref }: FoundSession, flags: Flags, signal: AbortSignal): Promise<Page> {
  const { around, limit = around === undefined ? undefined : AROUND_ENTRIES } = flags;
  const page = await reader.page(ref, { view: flags.full ? 'full' : 'conversation', around, limit, signal });
  if (flags.full || around === undefined || page.entries.some((entry) => isNamedBy(around, entry))) return page;
  // The entry has tool calls, so only the full view shows it.
  return reader.page(ref, { view: 'full', around, limit, signal });
}

/** `--around` takes an entry's id or a hit's anchor, whose last word is the id. */
const isNamedBy = (around: string | undefined, { id }: Entry): boolean => around?.split(' ').at(-1) === id;
