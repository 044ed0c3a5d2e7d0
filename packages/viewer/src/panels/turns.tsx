import type { TextPiece, Turn, View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { Check, Copy } from 'lucide-react';
import { useCallback, useId, useState } from 'react';
import { client } from '../client.ts';
import { useAnswer } from '../use-answer.ts';
import { Warning } from '../warning.tsx';
import { Panel, PanelLink } from './panel.tsx';

const TURNS_AT_A_TIME = 100;
/** More than a row can show. A screen reader would read all of a prompt as the link's name. */
const PREVIEW_CHARACTERS = 240;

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

/** At least `count` turns, newest first. They are always read from the end, since an undo can change any of them. */
async function latestTurns(session: SessionName, count: number, signal: AbortSignal) {
  const turns: Turn[] = [];
  let cursor: string | null = null;
  do {
    const page = await client.turns(session, { cursor, limit: TURNS_AT_A_TIME, signal });
    turns.push(...page.turns.toReversed());
    cursor = page.cursor;
  } while (cursor && turns.length < count);
  return { turns, hasMore: cursor !== null };
}

const toolsOf = ({ toolCounts }: Turn) =>
  Object.entries(toolCounts)
    .map(([name, count]) => `${name} ×${count}`)
    .join(' · ') || 'No tools';

interface Props {
  session: SessionName;
  view?: View;
  /** The entry that the session is open at. */
  at?: string;
  /** Changes when the session does. */
  version: unknown;
}

/** A session's turns, newest first, kept current. */
export function TurnsPanel({ session, view, at, version }: Props) {
  const ids = useId();
  const [filter, setFilter] = useState('');
  const [count, setCount] = useState(TURNS_AT_A_TIME);
  const [{ copied, failure }, setOutcome] = useState<{ copied?: string; failure?: string }>({});
  const { value, error } = useAnswer(
    useCallback((signal) => latestTurns(session, count, signal), [session, count]),
    version,
  );
  const shown = value?.turns.filter(({ prompt }) => prompt.toLowerCase().includes(filter.toLowerCase()));
  const copy = ({ id }: Turn) => {
    setOutcome({});
    // Safari allows a write only during the click, so the item holds a promise.
    navigator.clipboard.write([new ClipboardItem({ 'text/plain': wholePrompt(session, id) })]).then(
      () => setOutcome({ copied: id }),
      ({ message }: Error) => setOutcome({ failure: `The prompt was not copied. ${message}` }),
    );
  };

  return (
    <Panel title="Turns">
      <input
        type="search"
        aria-label="Filter turns"
        placeholder="Filter turns"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <Warning text={error ?? failure} />
      <p className="unseen" role="status">
        {copied && 'The prompt was copied.'}
      </p>
      <ul className="rows">
        {shown?.map((turn, index) => (
          <li key={turn.id}>
            <PanelLink to={{ session, view, at: turn.id }} aria-current={turn.id === at && 'location'}>
              <span className="excerpt" id={`${ids}${index}`}>
                {turn.prompt.slice(0, PREVIEW_CHARACTERS).toWellFormed() || 'No prompt'}
              </span>
              <span className="meta">{toolsOf(turn)}</span>
            </PanelLink>
            {isSecureContext && turn.prompt && (
              <button
                type="button"
                className="icon"
                aria-label="Copy prompt"
                aria-describedby={`${ids}${index}`}
                title="Copy prompt"
                onClick={() => copy(turn)}
              >
                {copied === turn.id ? <Check /> : <Copy />}
              </button>
            )}
          </li>
        ))}
        {!value && !error && <li className="note">Reading the session…</li>}
        {value && filter && shown?.length === 0 && (
          <li className="note">
            {value.hasMore ? `None of the latest ${value.turns.length} turns matches.` : 'No turn matches.'}
          </li>
        )}
        {value?.hasMore && (
          <li className="note">
            <button type="button" onClick={() => setCount(value.turns.length + TURNS_AT_A_TIME)}>
              Show earlier turns
            </button>
          </li>
        )}
      </ul>
    </Panel>
  );
}
