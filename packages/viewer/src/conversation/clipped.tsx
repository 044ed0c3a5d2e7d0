import type { SessionName } from '@turntail/http/client';
import { type MouseEvent, type ReactNode, use, useState } from 'react';
import { client } from '../client.ts';
import { Warning } from '../warning.tsx';
import { Memory } from './memory.ts';
import { Omitted } from './omitted.tsx';

interface Props {
  session: SessionName;
  entry: string;
  /** The call whose output this is. Without one, it is the entry's own text. */
  tool?: string;
  text: string;
  omitted?: string[];
  children(text: string): ReactNode;
}

/** A text, what its entry or call leaves out, and a way to read on, a piece at a time, where the text was clipped. */
export function Clipped({ session, entry, tool, text, omitted, children }: Props) {
  const { rests, keepPlace } = use(Memory);
  const key = JSON.stringify([entry, tool, text.length]);
  const [{ error }, setOutcome] = useState<{ error?: string }>({});
  const rest = rests.get(key);
  const part = tool ? 'output' : 'text';
  const shown = text + (rest?.text ?? '');
  const isEnded = rest?.next === null;
  const isLost = isEnded && rest.partial;

  async function readOn({ currentTarget: button }: MouseEvent<HTMLElement>): Promise<void> {
    try {
      const piece = await client.text(session, { entry, tool, offset: shown.length });
      if (rests.get(key) !== rest) return;
      rests.set(key, { ...piece, text: (rest?.text ?? '') + piece.text });
      // The button goes with the last piece.
      if (piece.next === null && document.activeElement === button)
        button.closest('article')?.focus({ preventScroll: true });
      keepPlace();
      setOutcome({});
    } catch (thrown) {
      setOutcome({ error: `The rest could not be read. ${(thrown as Error).message}` });
    }
  }

  return (
    <>
      {children(shown)}
      <Omitted parts={isEnded && !isLost ? omitted?.filter((name) => name !== part) : omitted}>
        {isLost && <span role="status">The transcript holds no more.</span>}
        {omitted?.includes(part) && !isEnded && (
          <button type="button" onClick={readOn}>
            Show more{rest && ` (${(rest.length - shown.length).toLocaleString('en')} characters left)`}
          </button>
        )}
      </Omitted>
      <Warning text={error} />
    </>
  );
}
