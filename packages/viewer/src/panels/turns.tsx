import type { Turn, View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { useCallback, useId, useState } from 'react';
import { wholeText } from '../client.ts';
import { withoutCodes } from '../code/terminal-text.tsx';
import { CopyButton } from '../copy-button.tsx';
import { counted, moment } from '../format.ts';
import { termsIn } from '../query.ts';
import { Link } from '../route.tsx';
import { useTurns } from '../use-turns.ts';
import { Warning } from '../warning.tsx';
import { Panel } from './panel.tsx';

const TURNS_AT_A_TIME = 100;
/** More than a row can show. A screen reader would read all of a prompt as the link's name. */
const PREVIEW_CHARACTERS = 240;

const summaryOf = ({ startedAt, toolCounts, files }: Turn) =>
  [
    startedAt && moment(startedAt),
    ...Object.entries(toolCounts).map(([name, count]) => `${name} ×${count}`),
    files && `${counted(files.length, 'file')} changed`,
  ]
    .filter(Boolean)
    .join(' · ');

interface Props {
  session: SessionName;
  view?: View;
  /** The entry that the session is open at. */
  at?: string;
  /** Changes when the session does. */
  version: unknown;
}

/** A session's turns, newest first, kept current. The filter reads all of them. */
export function TurnsPanel({ session, view, at, version }: Props) {
  const ids = useId();
  const [filter, setFilter] = useState('');
  const [count, setCount] = useState(TURNS_AT_A_TIME);
  const terms = termsIn(filter);
  const wanted = terms.length > 0 ? Infinity : count;
  const isEnough = useCallback((turns: Turn[]) => turns.length >= wanted, [wanted]);
  const { value, error, retry } = useTurns(session, isEnough, version);
  const matching = value?.turns.filter(({ prompt }) => terms.every((term) => term.test(prompt))) ?? [];
  const isRead = value && (!value.cursor || isEnough(value.turns));

  return (
    <Panel title="Turns">
      <input
        type="search"
        aria-label="Filter turns"
        placeholder="Filter turns"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <Warning text={error} onRetry={retry} />
      <ul className="rows">
        {matching.slice(0, count).map((turn, index) => (
          <li key={turn.id}>
            <Link to={{ session, view, at: turn.id }} aria-current={turn.id === at && 'location'}>
              <span className="excerpt" id={`${ids}${index}`}>
                {withoutCodes(turn.prompt.slice(0, PREVIEW_CHARACTERS)).toWellFormed() || 'No prompt'}
              </span>
              <span className="meta">{summaryOf(turn)}</span>
            </Link>
            {turn.prompt && (
              <CopyButton
                what="prompt"
                aria-describedby={`${ids}${index}`}
                // A turn holds only the start of a long prompt.
                text={async () => (await wholeText(session, { entry: turn.id })).text}
              />
            )}
          </li>
        ))}
        {!isRead && !error && <li className="note">Reading the session…</li>}
        {isRead && filter && matching.length === 0 && <li className="note">No turn matches.</li>}
        {isRead && (value.cursor || matching.length > count) && (
          <li className="note">
            <button type="button" onClick={() => setCount(count + TURNS_AT_A_TIME)}>
              Show earlier turns
            </button>
          </li>
        )}
      </ul>
    </Panel>
  );
}
