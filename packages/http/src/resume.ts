import type { SessionLocation } from '@turntail/core';
import type { Granted } from './access.ts';

/** The command that resumes a session, unless it would tell a browser where the store lies. */
export async function resumeOf({ reader, session }: Granted, signal: AbortSignal): Promise<SessionLocation['resume']> {
  const { paths, resume } = await reader.locate(session.id, { signal });
  const local = [...paths, ...reader.source.roots];
  if (!resume || resume.argv.some((word) => local.some((path) => word.includes(path)))) return undefined;
  // `locate` gives the directory as it is stored, and the session has it after `redact`.
  return { argv: resume.argv, cwd: session.cwd };
}
