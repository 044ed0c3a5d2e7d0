import { useMemo, useState, useSyncExternalStore } from 'react';
import { client, messageOf } from '../client.ts';

const LISTING = { latest: true, subagents: true, limit: 100 };

/** Every agent's sessions, live. The tab's title and notifications go by this list, whatever the filter. */
export const allSessions = client.sessionList(LISTING);

/** The sessions that the server finds for a filter, and a way to lengthen the list. All of them are kept current. */
export function useSessions(filter: string) {
  const match = filter.trim();
  const store = useMemo(() => (match ? client.sessionList({ ...LISTING, match }) : allSessions), [match]);
  const list = useSyncExternalStore(store.subscribe, store.getSnapshot);
  // The rows of the last filter stay until those of the next one come.
  const [shown, setShown] = useState(list);
  const hasCome = list.status !== 'synchronizing' || list.sessions.length > 0;
  if (hasCome && shown !== list) setShown(list);

  const [older, setOlder] = useState<{ isLoading?: boolean; error?: string }>({});
  function showOlder(): void {
    setOlder({ isLoading: true });
    store.older().then(
      () => setOlder({}),
      (error) => setOlder({ error: `Older sessions could not be read. ${messageOf(error)}` }),
    );
  }
  return { ...shown, isSettled: list.status === 'live', older, showOlder };
}
