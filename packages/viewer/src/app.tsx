import { useEffect, useState } from 'react';
import { SearchPanel } from './panels/search.tsx';
import { useRoute } from './route.tsx';
import { type Panel, SessionView } from './sessions/session-view.tsx';
import { Sidebar } from './sessions/sidebar.tsx';

/** The session list, the open session, and a panel beside it. A phone shows one of them at a time. */
export function App() {
  const { session, view, at } = useRoute();
  const [panel, setPanel] = useState<Panel>();
  const close = () => setPanel(undefined);

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key === 'Escape') setPanel(undefined);
      if (event.key !== 'f' || !(event.ctrlKey || event.metaKey)) return;
      // The browser's own search would see only the entries that are mounted.
      event.preventDefault();
      setPanel('search');
      document.getElementById('query')?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  return (
    <div className="app" data-open={Boolean(session)}>
      <Sidebar current={session} onSearch={() => setPanel('search')} />
      {session ? (
        <SessionView key={`${session.provider} ${session.id}`} {...{ session, view, at, panel, setPanel }} />
      ) : (
        <main className="welcome">
          <img src="/icon.svg" alt="" width="48" height="48" />
          <h1>Every agent’s conversations, as they happen</h1>
          <p>Choose a session, or press Ctrl+F to search them all.</p>
        </main>
      )}
      {panel === 'search' && <SearchPanel session={session} onClose={close} />}
    </div>
  );
}
