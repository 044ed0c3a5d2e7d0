import type { View } from '@turntail/core';
import type { Status } from '@turntail/feed/client';
import type { SessionName } from '@turntail/http/client';
import { ChevronLeft } from 'lucide-react';
import { useEffect, useMemo, useSyncExternalStore } from 'react';
import { client } from '../client.ts';
import { Announcer } from '../conversation/announcer.tsx';
import { EntryList } from '../conversation/entry-list.tsx';
import { Excerpt } from '../conversation/excerpt.tsx';
import { PinnedPlan } from '../conversation/plan.tsx';
import { Skipped } from '../conversation/skipped.tsx';
import { ActivityPanel } from '../panels/activity.tsx';
import { ExportPanel } from '../panels/export.tsx';
import { TurnsPanel } from '../panels/turns.tsx';
import { Path } from '../path.tsx';
import { Link, navigate, useVisit } from '../route.tsx';
import { Warning } from '../warning.tsx';
import { ProviderTag } from './provider.tsx';
import { type PanelName, Toolbar } from './toolbar.tsx';

const STATES: Record<Status, string> = {
  live: 'Live from the agent',
  recorded: 'Following the transcript',
  incomplete: 'Live, joined in mid-reply',
  synchronizing: 'Connecting…',
  paused: 'Paused',
  disconnected: 'Disconnected',
};

interface Props {
  session: SessionName;
  view?: View;
  at?: string;
  call?: string;
  panel?: PanelName;
  setPanel(panel?: PanelName): void;
}

/** One session: its heading, its entries and its own panels. */
export function SessionView({ session, view, at, call, panel, setPanel }: Props) {
  const store = useMemo(() => client.conversation(session, { view }), [session, view]);
  const held = useSyncExternalStore(store.subscribe, store.getSnapshot);
  const visit = useVisit();
  const { title = session.id, cwd, parent } = held.session ?? {};
  const plan =
    held.plan ??
    held.entries.flatMap((entry) => (entry.role === 'assistant' ? entry.tools : [])).findLast((tool) => tool.plan)
      ?.plan;
  // The Conversation view does not change with a call, which these two panels count.
  const needsCalls = view && (panel === 'turns' || panel === 'activity');
  const full = useMemo(() => (needsCalls ? client.conversation(session) : store), [needsCalls, session, store]);
  const version = useSyncExternalStore(full.subscribe, full.getSnapshot).entries;
  // An entry that was undone has no place to return to, and the list stays at its end.
  const returnTo = (id: string) =>
    client.page(session, { around: id, limit: 1 }).then(
      () => navigate({ session, view, at: id }),
      () => undefined,
    );
  useEffect(() => {
    document.title = `${title} · Turntail`;
    return () => {
      document.title = 'Turntail';
    };
  }, [title]);

  return (
    <>
      <main>
        <header className="head">
          <Link to={{}} className="icon back" aria-label="All sessions">
            <ChevronLeft />
          </Link>
          <div className="heading">
            <h1 className="clip" title={title}>
              {title}
            </h1>
            <div className="line meta">
              <ProviderTag provider={session.provider} />
              {parent && <Link to={{ session: { ...session, id: parent } }}>Parent session</Link>}
              <Path path={cwd} />
              <span role="status" className="state" data-state={held.status}>
                {STATES[held.status]}
                {held.branch === 'unverified' && ' · branch unverified'}
              </span>
            </div>
          </div>
        </header>
        <Toolbar {...{ session, view, panel, setPanel }} />
        <Warning text={held.error?.code && held.error.message} />
        {held.isFull && !at && (
          <p className="warning">Earlier entries do not fit here. Reach them through Turns or Search.</p>
        )}
        {!at && <Skipped diagnostics={held.diagnostics} />}
        <div className="reading">
          {at ? (
            <Excerpt
              key={`${view} ${at} ${visit}`}
              {...{ session, view, at, call }}
              live={held.entries}
              onPlaceLost={returnTo}
            />
          ) : held.entries.length > 0 ? (
            <EntryList
              key={view}
              session={session}
              entries={held.entries}
              isLive
              onPlaceLost={returnTo}
              older={held.hasMore && !held.isFull && !held.error ? store.older : undefined}
            />
          ) : (
            held.session && <p className="note">Nothing has been said yet.</p>
          )}
        </div>
        {held.session && <Announcer key={view} entries={held.entries} />}
        {plan && plan.length > 0 && <PinnedPlan items={plan} />}
      </main>
      {panel === 'turns' && <TurnsPanel {...{ session, view, at }} version={version} />}
      {panel === 'activity' && <ActivityPanel session={session} version={version} />}
      {panel === 'export' && <ExportPanel {...{ session, view }} />}
    </>
  );
}
