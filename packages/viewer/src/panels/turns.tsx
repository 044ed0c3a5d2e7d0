import type { TextPiece, Turn, View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { Check, Copy } from 'lucide-react';
import { useCallback, useState } from 'react';
import { client } from '../client.ts';
import { Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { isCovering, Panel } from './panel.tsx';

/** A turn holds only the start of a long prompt, so the whole is read in pieces. */
async function wholePrompt(session: SessionName, entry: string): Promise<Blob> {
  const pieces: string[] = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const piece: TextPiece = await client.text(session, { entry, offset });
    pieces.push(piece.text);
    offset = piece.next;
  }
  return new Blob(pieces, { type: 'text/plain' });
}

/** A session's turns as they were when the panel opened, newest first. */
export function TurnsPanel({ session, view, onClose }: { session: SessionName; view?: View; onClose(): void }) {
  const [filter, setFilter] = useState('');
  const [copied, setCopied] = useState<string>();
  const [failure, setFailure] = useState<string>();
  const [{ later, cursor }, setPlace] = useState<{ later: Turn[]; cursor?: string | null }>({ later: [] });
  const { value, error } = useAnswer(
    useCallback(
      async (signal) => {
        const page = await client.turns(session, { cursor, limit: 100, signal });
        return { later: [...later, ...page.turns.toReversed()], cursor: page.cursor };
      },
      [session, later, cursor],
    ),
  );
  const shown = value?.later.filter(({ prompt }) => prompt.toLowerCase().includes(filter.toLowerCase()));
  const copy = ({ id }: Turn) => {
    setFailure(undefined);
    // Safari allows a write only during the click, so the item holds a promise.
    navigator.clipboard.write([new ClipboardItem({ 'text/plain': wholePrompt(session, id) })]).then(
      () => setCopied(id),
      ({ message }: Error) => setFailure(`The prompt was not copied. ${message}`),
    );
  };

  return (
    <Panel title="Turns" onClose={onClose}>
      <input
        type="search"
        aria-label="Filter turns"
        placeholder="Filter turns"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {(error ?? failure) && (
        <p className="warning" role="alert">
          {error ?? failure}
        </p>
      )}
      <ul className="rows">
        {shown?.map((turn) => (
          <li key={turn.id}>
            <Link to={{ session, view, at: turn.id }} onClick={() => isCovering() && onClose()}>
              <span className="excerpt">{turn.prompt || 'No prompt'}</span>
              <span className="meta">
                {Object.entries(turn.toolCounts)
                  .map(([name, count]) => `${name} ×${count}`)
                  .join(' · ') || 'No tools'}
              </span>
            </Link>
            {isSecureContext && turn.prompt && (
              <button
                type="button"
                className="icon"
                aria-label="Copy prompt"
                title="Copy prompt"
                onClick={() => copy(turn)}
              >
                {copied === turn.id ? <Check /> : <Copy />}
              </button>
            )}
          </li>
        ))}
        {filter && shown?.length === 0 && <li className="note">No turn matches.</li>}
        {value?.cursor && (
          <li className="note">
            <button type="button" onClick={() => setPlace(value)}>
              Show earlier turns
            </button>
          </li>
        )}
      </ul>
    </Panel>
  );
}
