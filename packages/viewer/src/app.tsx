import { useEffect, useSyncExternalStore } from 'react';
import { Board } from './board/board.tsx';
import { allSessions } from './board/use-sessions.ts';
import { keyOf } from './client.ts';
import { SearchPanel } from './panels/search.tsx';
import { closePanel, openPanel, useRoute } from './route.tsx';
import { SessionView } from './sessions/session-view.tsx';
import { stateOf } from './sessions/state.tsx';
import { UsagePage } from './usage/usage-page.tsx';
import { useNow } from './use-now.ts';
import { WaitingCount } from './use-title.ts';

function onKey(event: KeyboardEvent): void {
  if (event.key === 'Escape') closePanel();
  if (event.key !== 'f' || !(event.ctrlKey || event.metaKey)) return;
  // The browser's own search would see only the entries that are mounted.
  event.preventDefault();
  openPanel('search');
  document.getElementById('query')?.focus();
}

/** The board, which makes room for a session or the usage page, and a panel beside them. A phone shows one at a time. */
export function App() {
  const { session, page, panel } = useRoute();
  const now = useNow();
  const { sessions } = useSyncExternalStore(allSessions.subscribe, allSessions.getSnapshot);
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  return (
    <WaitingCount value={sessions.filter((one) => stateOf(one, now) === 'waiting').length}>
      <div className="app" data-open={Boolean(session ?? page)}>
        <Board />
        {session && (
          <SessionView
            key={keyOf(session)}
            name={session}
            listed={sessions.find((one) => keyOf(one) === keyOf(session))}
          />
        )}
        {page === 'usage' && <UsagePage />}
        {panel === 'search' && <SearchPanel session={session} />}
      </div>
    </WaitingCount>
  );
}
