// What a command says on stderr when its answer lacks something.
import type { Diagnostic, SessionPage } from '@turntail/core';
import { withRootFlag } from './roots.ts';
import { plainLine, type Terminal } from './terminal.ts';

/** Says which records were skipped, if any were. `where` names the session, for a command that reads several. */
export async function warnOfSkips(
  err: Terminal,
  diagnostics: readonly Diagnostic[] = [],
  where = 'the store',
): Promise<void> {
  if (diagnostics.length === 0) return;
  const counts = diagnostics.map(({ code, count }) => `${code} ×${count}`).join(', ');
  await err.print(err.paint.yellow(plainLine(`Parts of ${where} could not be read: ${counts}.`)));
}

/** A store or a session that could not be read, as one line. */
export const problemLine = ({
  provider,
  session,
  message,
}: SessionPage['problems'][number] & { session?: string }): string =>
  plainLine(`${provider}${session ? ` ${session}` : ''}: ${withRootFlag(message)}`);
