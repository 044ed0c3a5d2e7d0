import type { Turn, View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { Check, Copy } from 'lucide-react';
import { useCallback, useState } from 'react';
import { client } from '../client.ts';
import { Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { isCovering, Panel } from './panel.tsx';

/** A session's turns as they were when the panel opened, newest first. */
export function TurnsPanel({ session, view, onClose }: { session: SessionName; view?: View; onClose(): void }) {
  const [filter, setFilter] = useState('');
  const [copied, setCopied] = useState<string>();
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
  const copy = ({ id, prompt }: Turn) => navigator.clipboard.writeText(prompt).then(() => setCopied(id));

  return (
    <Panel title="Turns" onClose={onClose}>
      <input
        type="search"
        aria-label="Filter turns"
        placeholder="Filter turns"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {error && (
        <p className="warning" role="alert">
          {error}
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
            {isSecureContext && (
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
