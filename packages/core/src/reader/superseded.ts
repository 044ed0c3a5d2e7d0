// One agent can keep a conversation in two stores, which two providers read. It is listed once, from the fuller store.
import { HistoryError } from '../model/errors.ts';
import type { Session } from '../model/session.ts';
import { createScan, type Scan } from '../provider/scan.ts';
import type { Store } from '../provider/store.ts';
import { isEntry } from '../provider/transcript.ts';
import type { Lister } from '../walk/source.ts';

/** Whether a store has a session with this id, in which something was said. One that cannot be read hides no other copy. */
export async function holdsConversation(store: Store, id: string, scan: Scan): Promise<boolean> {
  try {
    const transcript = await store.open({ id }, scan);
    for await (const step of transcript?.walk(scan) ?? []) if (isEntry(step)) return true;
  } catch (error) {
    if (!(error instanceof HistoryError)) throw error;
  }
  return false;
}

/** Whether one of some providers has a fuller copy of a session. */
export async function isSuperseded(
  { provider, id }: Session,
  rivals: readonly Lister[],
  signal?: AbortSignal,
): Promise<boolean> {
  for (const { supersedes } of rivals) {
    if (supersedes?.provider === provider && (await supersedes.holds(id, createScan(signal)))) return true;
  }
  return false;
}
