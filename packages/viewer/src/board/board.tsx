import { ChartColumn, Search } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { keyOf } from '../client.ts';
import { isFocusLost } from '../focus.ts';
import { Path } from '../path.tsx';
import { Link, openPanel, useRoute } from '../route.tsx';
import { Segments } from '../segments.tsx';
import { nameOf } from '../sessions/provider.tsx';
import { useNow } from '../use-now.ts';
import { useSetting } from '../use-setting.ts';
import { useTitle } from '../use-title.ts';
import { useTyped } from '../use-typed.ts';
import { Warning } from '../warning.tsx';
import { groupsOf } from './groups.ts';
import { useNotifications } from './notifications.tsx';
import { FamilyRows } from './row.tsx';
import { useSessions } from './use-sessions.ts';

const GROUPINGS = { status: 'Status', project: 'Project' };

/** Every agent's sessions, live. It is the whole page until something is opened, and then a column beside that. */
export function Board() {
  const { session, page } = useRoute();
  const isHome = !session && !page;
  const current = session && keyOf(session);
  const { committed: filter, field } = useTyped('filter');
  const [grouping, setGrouping] = useSetting('grouping', ['status', 'project']);
  const { sessions, isSettled, hasMore, problems, error, older, showOlder } = useSessions(filter);
  const groups = groupsOf(sessions, grouping, useNow());
  const notifications = useNotifications();
  useTitle(isHome ? '' : undefined);

  // Rows change their height with the board's width, and a phone comes back to the board with nothing focused.
  const list = useRef<HTMLDivElement>(null);
  const lastOpen = useRef(current);
  useEffect(() => {
    lastOpen.current = current ?? lastOpen.current;
    const row = list.current?.querySelector<HTMLElement>(`[data-key="${CSS.escape(lastOpen.current ?? '')}"]`);
    row?.scrollIntoView({ block: 'nearest' });
    if (isHome && isFocusLost()) row?.focus();
  }, [current, isHome]);

  const Name = isHome ? 'h1' : 'strong';
  return (
    <div className="board" {...{ role: isHome ? 'main' : 'navigation', 'aria-label': 'Sessions' }}>
      {session && (
        <button type="button" className="skip" onClick={() => document.getElementById('entries')?.focus()}>
          Skip to the entries
        </button>
      )}
      <div className="head">
        <Link to={{}} className="brand">
          <img src="/icon.svg" alt="" width="24" height="24" />
          <Name>Turntail</Name>
        </Link>
        <button
          type="button"
          className="icon labelled"
          aria-label="Search conversations"
          title="Search conversations"
          onClick={() => openPanel('search')}
        >
          <Search /> <span>Search</span>
        </button>
        <Link
          to={{ page: 'usage' }}
          className="icon labelled"
          aria-label="Usage"
          title="Usage"
          aria-current={page && 'page'}
        >
          <ChartColumn /> <span>Usage</span>
        </Link>
        {notifications.button}
      </div>
      <div className="filter">
        <input aria-label="Filter sessions" placeholder="Filter sessions" {...field} />
        <Segments label="Group by" choices={GROUPINGS} value={grouping} onChange={setGrouping} />
      </div>
      <div className="groups" ref={list}>
        <Warning text={error && (error.code ? error.message : 'The server cannot be reached. Trying again.')} />
        <Warning text={notifications.error} />
        {[...new Set(problems.map(({ provider, message }) => `${nameOf(provider)}: ${message}`))].map((text) => (
          <p className="warning" key={text}>
            {text}
          </p>
        ))}
        {groups.map(({ key, title, cwd, families }) => (
          <section key={key} data-group={grouping === 'status' ? key : undefined}>
            <div className="line caption">
              <h2>{title}</h2>
              {cwd && <Path path={cwd} />}
            </div>
            <ul aria-label={title}>
              {families.map((family) => (
                <FamilyRows key={keyOf(family.session)} family={family} current={current} />
              ))}
            </ul>
          </section>
        ))}
        {isSettled && sessions.length === 0 && (
          <p className="note">
            {filter ? 'No session matches.' : 'No sessions yet. If you expected some, run turntail doctor.'}
          </p>
        )}
        <Warning text={older.error} onRetry={showOlder} />
        {hasMore && !older.error && (
          <p className="note more">
            <button type="button" aria-busy={older.isLoading} onClick={showOlder}>
              Show older sessions
            </button>
          </p>
        )}
      </div>
    </div>
  );
}
