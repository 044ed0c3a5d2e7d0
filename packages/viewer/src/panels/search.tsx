import type { SessionName } from '@turntail/http/client';
import { useCallback, useState } from 'react';
import { client } from '../client.ts';
import { useAnswer } from '../use-answer.ts';
import { Warning } from '../warning.tsx';
import { Hits } from './hits.tsx';
import { Panel } from './panel.tsx';
import { useSearch } from './use-search.ts';

/** Searches the session, its directory or everything. */
export function SearchPanel({ session }: { session?: SessionName }) {
  const [query, setQuery] = useState('');
  const [technical, setTechnical] = useState(false);
  const [chosen, setScope] = useState(session ? 'Session' : 'Everything');
  const scope = session ? chosen : 'Everything';
  const cwd = useAnswer(useCallback(async (signal) => session && client.session(session, { signal }), [session])).value
    ?.cwd;
  const scopes = { Session: session && { session }, Directory: cwd ? { cwd } : undefined, Everything: {} };
  const found = useSearch({ query, technical, ...scopes[scope as keyof typeof scopes] });
  const isStarted = found.isRunning !== undefined;

  return (
    <Panel title="Search">
      <input
        id="query"
        type="search"
        aria-label="Search for"
        placeholder="Search for…"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <div className="bar">
        <fieldset className="segments" aria-label="Where to search">
          {Object.entries(scopes).map(([name, within]) => (
            <button
              type="button"
              key={name}
              disabled={!within}
              aria-pressed={scope === name}
              onClick={() => setScope(name)}
            >
              {name}
            </button>
          ))}
        </fieldset>
        <label>
          <input type="checkbox" checked={technical} onChange={() => setTechnical(!technical)} /> Include tool calls
        </label>
      </div>
      <div className="bar meta">
        <span role="status">
          {found.isRunning && 'Searching… '}
          {isStarted && `Hits: ${found.hits.length} · sessions searched: ${found.sessions}`}
          {found.skipped > 0 && ` · unreadable: ${found.skipped}`}
        </span>
        {isStarted && found.cursor !== null && (
          <button type="button" onClick={found.isRunning ? found.stop : found.more}>
            {found.isRunning ? 'Stop' : 'Find more'}
          </button>
        )}
      </div>
      <Warning text={found.error} />
      {found.cursor === null && found.hits.length === 0 && (
        <p className="note">Nothing matches.{!technical && ' Tool calls were not searched.'}</p>
      )}
      <Hits hits={found.hits} query={query} />
    </Panel>
  );
}
