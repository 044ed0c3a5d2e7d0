import type { SessionName } from '@turntail/http/client';
import { useCallback, useState } from 'react';
import { client } from '../client.ts';
import { Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { isCovering, Panel } from './panel.tsx';
import { useSearch } from './use-search.ts';

function Marked({ text, query }: { text: string; query: string }) {
  const at = text.toLowerCase().indexOf(query.toLowerCase());
  if (at < 0) return text;
  const [from, end] = [Math.max(0, at - 50), at + query.length];
  return (
    <>
      {from > 0 && '…'}
      {text.slice(from, at)}
      <mark>{text.slice(at, end)}</mark>
      {text.slice(end)}
    </>
  );
}

/** Searches the session, its directory or everything. */
export function SearchPanel({ session, onClose }: { session?: SessionName; onClose(): void }) {
  const [query, setQuery] = useState('');
  const [technical, setTechnical] = useState(false);
  const [chosen, setScope] = useState(session ? 'Session' : 'Everything');
  const scope = session ? chosen : 'Everything';
  const cwd = useAnswer(useCallback(async (signal) => session && client.session(session, { signal }), [session])).value
    ?.cwd;
  const scopes = { Session: session && { session }, Directory: cwd ? { cwd } : undefined, Everything: {} };
  const found = useSearch({ query, technical, ...scopes[scope as keyof typeof scopes] });

  return (
    <Panel title="Search" onClose={onClose}>
      <input
        id="query"
        type="search"
        aria-label="Search for"
        placeholder="Search for…"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <div className="bar">
        <div className="segments">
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
        </div>
        <label>
          <input type="checkbox" checked={technical} onChange={() => setTechnical(!technical)} /> Include tool calls
        </label>
      </div>
      {found.isRunning !== undefined && (
        <div className="bar meta">
          <span role="status">
            {found.isRunning && 'Searching… '}Hits: {found.hits.length} · sessions searched: {found.sessions}
            {found.skipped > 0 && ` · unreadable: ${found.skipped}`}
          </span>
          {found.isRunning ? (
            <button type="button" onClick={found.stop}>
              Stop
            </button>
          ) : (
            found.cursor !== null && (
              <button type="button" onClick={found.more}>
                Find more
              </button>
            )
          )}
        </div>
      )}
      {found.error && (
        <p className="warning" role="alert">
          {found.error}
        </p>
      )}
      <ul className="rows">
        {found.hits.map(({ provider, session: id, entry, anchor, excerpt, tool }) => (
          <li key={`${provider} ${id} ${entry}`}>
            <Link to={{ session: { provider, id }, at: anchor }} onClick={() => isCovering() && onClose()}>
              <span className="excerpt">
                <Marked text={excerpt} query={query} />
              </span>
              <span className="line meta">
                <span className="tag">{provider}</span>
                {id.slice(0, 8)}
                {tool && ' · in a tool call'}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
