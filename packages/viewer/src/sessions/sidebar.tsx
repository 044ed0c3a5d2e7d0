import type { SessionName } from '@turntail/http/client';
import { Search } from 'lucide-react';
import { useMemo, useState, useSyncExternalStore } from 'react';
import { client } from '../client.ts';
import { Link } from '../route.tsx';
import { Age } from './age.tsx';

const [FEW, MANY] = [100, 1000];

/** Every provider's sessions, live, with a filter. */
export function Sidebar({ current, onSearch }: { current?: SessionName; onSearch(): void }) {
  const [filter, setFilter] = useState('');
  const [limit, setLimit] = useState(FEW);
  const store = useMemo(() => client.sessionList({ limit }), [limit]);
  const { sessions, status, hasMore, problems, error } = useSyncExternalStore(store.subscribe, store.getSnapshot);
  const shown = sessions.filter(({ title, cwd, provider, id }) =>
    [title, cwd, provider, id].join(' ').toLowerCase().includes(filter.toLowerCase()),
  );

  return (
    <nav className="sidebar" aria-label="Sessions">
      <header>
        <img src="/icon.svg" alt="" width="26" height="26" />
        <strong>Turntail</strong>
        <button type="button" className="icon" aria-label="Search conversations" onClick={onSearch}>
          <Search />
        </button>
      </header>
      <input
        type="search"
        aria-label="Filter sessions"
        placeholder="Filter sessions"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {error && (
        <p className="warning" role="alert">
          {error.code ? error.message : 'The server cannot be reached. Trying again.'}
        </p>
      )}
      {[...new Set(problems.map(({ provider, message }) => `${provider}: ${message}`))].map((text) => (
        <p className="warning" key={text}>
          {text}
        </p>
      ))}
      <ul className="rows">
        {shown.map(({ provider, id, title, cwd, updatedAt, problem }) => (
          <li key={`${provider} ${id}`}>
            <Link
              to={{ session: { provider, id } }}
              aria-current={current?.provider === provider && current.id === id && 'page'}
            >
              <span className="line">
                <b>{title ?? id}</b>
                <Age time={updatedAt} />
              </span>
              <span className="line meta">
                <span className="tag">{provider}</span>
                <span className="clip">{cwd}</span>
                {problem && (
                  <span className="bad" title={problem}>
                    Unreadable
                  </span>
                )}
              </span>
            </Link>
          </li>
        ))}
        {status === 'live' && shown.length === 0 && (
          <li className="note">
            {filter ? 'No session matches.' : 'No sessions yet. If you expected some, run turntail doctor.'}
          </li>
        )}
        {hasMore && limit < MANY && (
          <li className="note">
            <button type="button" onClick={() => setLimit(MANY)}>
              Show older sessions
            </button>
          </li>
        )}
      </ul>
    </nav>
  );
}
