import type { Diagnostic } from '@turntail/core';
import type { Command } from 'commander';
import { addCommand, type CommonFlags, parseCount, type WithContext } from '../context.ts';
import { findSession } from '../find-session.ts';
import { renderEntry, renderHeading } from '../render.ts';
import { plainJson, plainJsonText } from '../terminal.ts';
import { warnOfSkips } from '../warnings.ts';

/** Adds `turntail show`. */
export function addShow(program: Command, withContext: WithContext): void {
  addCommand(program, 'show [session]', "print a session; by default, this directory's latest")
    .option('--full', 'include tool calls, with their diffs and output')
    .option('--all', 'print the whole session, not only its newest page')
    .option('-n, --limit <count>', 'how many entries the page has', parseCount)
    .action((name: string | undefined, flags: CommonFlags & { full?: boolean; all?: boolean; limit?: number }) =>
      withContext(flags, async (context) => {
        const { out, err, signal } = context;
        const { reader, ref, session } = await findSession(context, name);
        const view = flags.full ? 'full' : 'conversation';
        const page = flags.all ? undefined : await reader.page(ref, { view, limit: flags.limit, signal });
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
          if (lines.length) await out.print(lines.join('\n'));
        }
        await warnOfSkips(err, skipped);
      }),
    );
}
