import { useCallback, useEffect, useState } from 'react';
import { ClosePanel } from './panels/panel.tsx';
import { SearchPanel } from './panels/search.tsx';
import { useRoute } from './route.tsx';
import { SessionView } from './sessions/session-view.tsx';
import { Sidebar } from './sessions/sidebar.tsx';
import type { PanelName } from './sessions/toolbar.tsx';

const SHORTCUT = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘F' : 'Ctrl+F';

/** The session list, the open session, and a panel beside it. A phone shows one of them at a time. */
export function App() {
  const { session, ...place } = useRoute();
  const [panel, setPanel] = useState<PanelName>();
  const close = useCallback(() => setPanel(undefined), []);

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
    <ClosePanel value={close}>
      <div className="app" data-open={Boolean(session)}>
        <Sidebar current={session} onSearch={() => setPanel('search')} />
        {session ? (
          <SessionView key={`${session.provider} ${session.id}`} {...{ session, ...place, panel, setPanel }} />
        ) : (
          <main className="welcome">
            <img src="/icon.svg" alt="" width="56" height="56" />
            <h1>Every agent’s conversations, as they happen</h1>
            <p>
              Choose a session, or press <kbd>{SHORTCUT}</kbd> to search them all.
            </p>
          </main>
        )}
        {panel === 'search' && <SearchPanel session={session} />}
      </div>
    </ClosePanel>
  );
}
