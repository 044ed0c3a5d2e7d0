import type { TextRequest } from '@turntail/core';
import { type ReactNode, useEffect, useState } from 'react';
import { client, messageOf, wholeText } from '../client.ts';
import { restsOf } from '../reading/remembered.ts';
import { Warning } from '../warning.tsx';
import { useList } from './list-context.ts';
import { Omitted } from './omitted.tsx';

interface Props extends Pick<TextRequest, 'entry' | 'tool' | 'part'> {
  /** The start of a text or an output, which is read on a piece at a time. An input or a diff has none, and is read whole. */
  start?: string;
  isClipped?: boolean;
  /** Words to read on to without being asked, since a hit lies past the clipping. */
  seek?: RegExp[];
  /** Given all that is held: `start` with the pieces after it, or the whole, or nothing yet. */
  children(text: string): ReactNode;
}

/** A part of an entry or a call, and a way to read it to its end where it was clipped. */
export function Clipped({ start, isClipped, seek, children, ...request }: Props) {
  const { session, remembered, keepPlace } = useList();
  const rests = restsOf(remembered);
  const key = JSON.stringify([request, start?.length]);
  const [{ error, isReading }, setOutcome] = useState<{ error?: string; isReading?: boolean }>({});
  const rest = isClipped ? rests.get(key) : undefined;
  const shown = (start ?? '') + (rest?.text ?? '');
  const isEnded = rest?.next === null;
  const hasMore = isClipped && !isEnded;

  async function readOn(button?: HTMLElement): Promise<void> {
    if (isReading) return;
    setOutcome({ isReading: true });
    try {
      const piece = await (start === undefined
        ? wholeText(session, request)
        : client.text(session, { ...request, offset: shown.length }));
      rests.set(key, { ...piece, text: (rest?.text ?? '') + piece.text });
      // The button goes with the last piece.
      if (piece.next === null && document.activeElement === button)
        button?.closest('article')?.focus({ preventScroll: true });
      keepPlace({ stopFollowing: true });
      setOutcome({});
    } catch (thrown) {
      setOutcome({ error: `The rest could not be read. ${messageOf(thrown)}` });
    }
  }

  const isSeeking = hasMore && !error && !isReading && seek?.some((term) => !term.test(shown));
  useEffect(() => {
    if (isSeeking) void readOn();
  }, [isSeeking, shown.length]);

  return (
    <>
      {children(shown)}
      {isClipped && (hasMore || rest?.partial) && (
        <Omitted parts={[request.part ?? 'text']}>
          {hasMore ? (
            <button type="button" aria-busy={isReading} onClick={({ currentTarget }) => readOn(currentTarget)}>
              {start === undefined ? `Show the whole ${request.part}` : 'Show more'}
              {rest && ` (${(rest.length - shown.length).toLocaleString('en')} characters left)`}
            </button>
          ) : (
            <span role="status">The transcript holds no more.</span>
          )}
        </Omitted>
      )}
      <Warning text={error} />
    </>
  );
}
