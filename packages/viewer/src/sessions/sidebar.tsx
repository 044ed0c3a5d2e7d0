import type { SessionName } from '@turntail/http/client';
import { Search } from 'lucide-react';
import { type MouseEvent, useEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react';
import { client } from '../client.ts';
import { isFocusLost } from '../focus.ts';
import { Path } from '../path.tsx';
import { Link } from '../route.tsx';
import { Warning } from '../warning.tsx';
import { Age } from './age.tsx';
import { nameOf, ProviderTag } from './provider.tsx';

const [FEW, MANY] = [100, 1000];

/** Every provider's sessions, live, with a filter. */
export function Sidebar({ current, onSearch }: { current?: SessionName; onSearch(): void }) {
  const [filter, setFilter] = useState('');
  const [limit, setLimit] = useState(FEW);
  const store = useMemo(() => client.sessionList({ limit }), [limit]);
  const { sessions, status, hasMore, problems, error } = useSyncExternalStore(store.subscribe, store.getSnapshot);
  const shown = sessions.filter(({ title, cwd, provider, id }) =>
    [title, cwd, provider, nameOf(provider), id].join(' ').toLowerCase().includes(filter.toLowerCase()),
  );

  // A phone comes back to the list with nothing focused.
  const chosen = useRef<HTMLElement>(undefined);
  const choose = ({ currentTarget }: MouseEvent<HTMLElement>) => {
    chosen.current = currentTarget;
  };
  useEffect(() => {
    if (!current && isFocusLost()) chosen.current?.focus();
  }, [current]);

  return (
    <nav className="sidebar" aria-label="Sessions">
      {current && (
        <button type="button" className="skip" onClick={() => document.getElementById('entries')?.focus()}>
          Skip to the entries
        </button>
      )}
      <div className="head">
        <img src="/icon.svg" alt="" width="26" height="26" />
        <strong>Turntail</strong>
        <button type="button" className="icon" aria-label="Search conversations" onClick={onSearch}>
          <Search />
        </button>
      </div>
      <input
        type="search"
        aria-label="Filter sessions"
        placeholder="Filter sessions"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <Warning text={error && (error.code ? error.message : 'The server cannot be reached. Trying again.')} />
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
              onClick={choose}
            >
              <span className="line">
                <b>{title ?? id}</b>
                <Age time={updatedAt} />
              </span>
              <span className="line meta">
                <ProviderTag provider={provider} />
                <Path path={cwd} />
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
