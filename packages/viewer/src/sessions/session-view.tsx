import type { View } from '@turntail/core';
import type { Status } from '@turntail/feed/client';
import type { SessionName } from '@turntail/http/client';
import { Activity, ChevronLeft, List, Search } from 'lucide-react';
import { useEffect, useMemo, useSyncExternalStore } from 'react';
import { client } from '../client.ts';
import { EntryList } from '../conversation/entry-list.tsx';
import { Excerpt } from '../conversation/excerpt.tsx';
import { Plan } from '../conversation/plan.tsx';
import { Skipped } from '../conversation/skipped.tsx';
import { ActivityPanel } from '../panels/activity.tsx';
import { TurnsPanel } from '../panels/turns.tsx';
import { Link, navigate } from '../route.tsx';

const PANELS = [
  ['turns', 'Turns', List],
  ['activity', 'Activity', Activity],
  ['search', 'Search', Search],
] as const;

/** What can be open beside a session. */
export type Panel = (typeof PANELS)[number][0];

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
  panel?: Panel;
  setPanel(panel?: Panel): void;
}

/** One session: its heading, its entries and its own panels. */
export function SessionView({ session, view, at, panel, setPanel }: Props) {
  const store = useMemo(() => client.conversation(session, { view }), [session, view]);
  const held = useSyncExternalStore(store.subscribe, store.getSnapshot);
  const { title = session.id, cwd, parent } = held.session ?? {};
  const plan =
    held.plan ??
    held.entries.flatMap((entry) => (entry.role === 'assistant' ? entry.tools : [])).findLast((call) => call.plan)
      ?.plan;
  const onClose = () => setPanel(undefined);
  // An entry that was undone has no place to return to, and the list stays at its end.
  const returnTo = (id: string) =>
    client.page(session, { around: id, limit: 1 }).then(
      () => navigate({ session, view, at: id }),
      () => undefined,
    );
  useEffect(() => {
    document.title = `${title} · Turntail`;
  }, [title]);

  return (
    <>
      <main>
        <header>
          <Link to={{}} className="icon back" aria-label="All sessions" onClick={onClose}>
            <ChevronLeft />
          </Link>
          <div className="heading">
            <h1 className="clip">{title}</h1>
            <span className="line meta">
              <span className="tag">{session.provider}</span>
              {parent && <Link to={{ session: { ...session, id: parent } }}>Parent session</Link>}
              <span className="clip">{cwd}</span>
            </span>
          </div>
          {PANELS.map(([name, label, Icon]) => (
            <button
              key={name}
              type="button"
              className="icon"
              aria-label={label}
              title={label}
              aria-pressed={panel === name}
              onClick={() => setPanel(panel === name ? undefined : name)}
            >
              <Icon />
            </button>
          ))}
        </header>
        <div className="bar">
          <nav className="segments" aria-label="View">
            <Link to={{ session, view: 'conversation' }} aria-current={Boolean(view)}>
              Conversation
            </Link>
            <Link to={{ session }} aria-current={!view}>
              Full history
            </Link>
          </nav>
          <span role="status" className="state" data-state={held.status}>
            {STATES[held.status]}
            {held.branch === 'unverified' && ' · branch unverified'}
          </span>
        </div>
        {held.error?.code && (
          <p className="warning" role="alert">
            {held.error.message}
          </p>
        )}
        {held.isFull && <p className="warning">Earlier entries do not fit here. Reach them through Turns or Search.</p>}
        <Skipped {...{ session, view, at }} />
        {at ? (
          <Excerpt key={`${view} ${at}`} {...{ session, view, at }} />
        ) : held.entries.length > 0 ? (
          <EntryList
            key={view}
            session={session}
            entries={held.entries}
            onPlaceLost={returnTo}
            older={held.hasMore && !held.isFull && !held.error ? store.older : undefined}
          />
        ) : (
          held.session && <p className="note">Nothing has been said yet.</p>
        )}
        {plan && plan.length > 0 && (
          <details className="pinned">
            <summary>
              Plan · {plan.filter(({ status }) => status === 'done').length} of {plan.length} done
            </summary>
            <Plan items={plan} />
          </details>
        )}
      </main>
      {panel === 'turns' && <TurnsPanel {...{ session, view, onClose }} />}
      {panel === 'activity' && <ActivityPanel {...{ session, onClose }} />}
    </>
  );
}
