import { HistoryError, type SessionRef } from '@turntail/core';

/**
 * Says who owns a session now, as any text that changes with the owner: a pane, or a process and its start time.
 * Nothing, or `'several'`, makes the session unavailable as `ambiguous`. So does throwing, or taking too long.
 */
export type Fence = (question: {
  provider: string;
  ref: SessionRef;
  /** Aborted when the answer is no longer awaited. */
  signal: AbortSignal;
}) => string | undefined | Promise<string | undefined>;

const ambiguous = (why: string): HistoryError =>
  new HistoryError('ambiguous', `${why} It is shown again once the fence names one owner.`);

/** Asks a fence for the session's owner. Throws `ambiguous` unless it names exactly one in time, or the signal's reason. */
export async function ownerOf(fence: Fence, question: Parameters<Fence>[0], deadlineMs: number): Promise<string> {
  const { signal } = question;
  signal.throwIfAborted();
  const asking = new AbortController();
  const stop = () => asking.abort();
  const timer = setTimeout(stop, deadlineMs);
  signal.addEventListener('abort', stop);
  let owner: unknown;
  try {
    const stopped = new Promise((resolve) => asking.signal.addEventListener('abort', () => resolve(undefined)));
    owner = await Promise.race([fence({ ...question, signal: asking.signal }), stopped]);
  } catch {
    // This message is sent to subscribers, so it must not repeat the host's own error, which could say anything.
    throw ambiguous('The fence failed to say who owns this session.');
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }

  signal.throwIfAborted();
  if (asking.signal.aborted) throw ambiguous(`The fence did not say within ${deadlineMs} ms who owns this session.`);
  if (owner === 'several') throw ambiguous('This session has several possible owners.');
  if (typeof owner !== 'string' || !owner) throw ambiguous('Nobody is known to own this session.');
  return owner;
}
