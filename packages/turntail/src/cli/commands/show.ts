import type { Entry } from '@turntail/core';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { renderEntry, renderHeading } from '../render.ts';
import { plainJson, type Terminal } from '../terminal.ts';

/** Adds `turntail show`. */
export function addShow(program: Command, withContext: WithContext): void {
  addCommand(program, 'show [session]', "print a session; by default, this directory's latest")
    .option('--full', 'include tool calls and their output')
    .option('--all', 'print the whole session, not only its newest page')
    .option('-n, --limit <count>', 'how many entries the page has', parseCount)
    .action((name: string | undefined, flags: CommonFlags & { full?: boolean; all?: boolean; limit?: number }) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const { reader, ref, session } = await findSession(context, name);
        const view = flags.full ? 'full' : 'conversation';
        if (flags.all && flags.json) return printAll(out, session, reader.entries(ref, { view, signal }));

        const page = flags.all ? undefined : await reader.page(ref, { view, limit: flags.limit, signal });
        if (flags.json) return out.print(plainJson({ session, ...page }));

        await out.print(renderHeading(session, out.paint).join('\n'));
        if (page?.hasMore) await out.print(out.paint.dim('\n— Earlier entries are left out. Add --all to see them.'));
        for await (const entry of page?.entries ?? reader.entries(ref, { view, signal })) {
          const lines = renderEntry(entry, out.paint);
          if (lines.length) await out.print(lines.join('\n'));
        }
        const skipped = page?.diagnostics.map(({ code, count }) => `${code} ×${count}`) ?? [];
        if (skipped.length)
          await err.print(err.paint.yellow(`Parts of the store could not be read: ${skipped.join(', ')}.`));
      }),
    );
}

/** One JSON document, written as it is read. */
async function printAll(out: Terminal, session: unknown, entries: AsyncIterable<Entry>): Promise<void> {
  let pending = `{"session":${plainJson(session)},"entries":[`;
  let separator = '';
  for await (const entry of entries) {
    await out.print(pending + separator);
    [pending, separator] = [plainJson(entry), ','];
  }
  await out.print(`${pending}]}`);
}
