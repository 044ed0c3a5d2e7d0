import type { Session } from '@turntail/core';
import { isAlive } from '@turntail/feed/client';
import type { SessionName } from '@turntail/http/client';
import { Trash2 } from 'lucide-react';
import { useCallback, useEffect, useMemo, useSyncExternalStore } from 'react';
import { client } from '../client.ts';
import { PinnedPlan } from '../conversation/plan.tsx';
import { ActivityPanel } from '../panels/activity.tsx';
import { ExportPanel } from '../panels/export.tsx';
import { TurnsPanel } from '../panels/turns.tsx';
import { Announcer } from '../reading/announcer.tsx';
import { Reading } from '../reading/reading.tsx';
import { rememberedOf } from '../reading/remembered.ts';
import { useRoute, useVisit } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { useNow } from '../use-now.ts';
import { useTitle } from '../use-title.ts';
import { Warning } from '../warning.tsx';
import { Heading } from './heading.tsx';
import { Toolbar } from './toolbar.tsx';

/** One session: its heading, its entries and its own panels. `listed` is the session as the board has it, with its card. */
export function SessionView({ name, listed }: { name: SessionName; listed?: Session }) {
  const { view, at, panel } = useRoute();
  const [visit, now] = [useVisit(), useNow()];
  const store = useMemo(() => client.conversation(name, { view }), [name, view]);
  const held = useSyncExternalStore(store.subscribe, store.getSnapshot);
  // The Conversation view does not change with a call, which these two panels count.
  const needsCalls = view && (panel === 'turns' || panel === 'activity');
  const full = useMemo(() => (needsCalls ? client.conversation(name) : store), [needsCalls, name, store]);
  const version = useSyncExternalStore(full.subscribe, full.getSnapshot).entries;

  const isListed = Boolean(listed);
  const asked = useAnswer(
    useCallback(
      async (signal) => (isListed ? undefined : client.session(name, { latest: true, signal })),
      [name, isListed],
    ),
    version,
  );
  const described = held.error?.code && !held.session ? undefined : (listed ?? asked.value ?? held.session);
  const updatedAt = [described?.updatedAt, held.session?.updatedAt].filter(Boolean).sort().at(-1);
  const session = described && updatedAt ? { ...described, updatedAt } : described;

  const remembered = useMemo(() => rememberedOf(name), [name]);
  const knownTitle = session ? (session.title ?? name.id) : remembered.title;
  const title = knownTitle ?? name.id;
  useEffect(() => {
    remembered.title = knownTitle;
  }, [remembered, knownTitle]);
  useTitle(title);

  const isDeleted = held.error?.code === 'not_found' && knownTitle !== undefined;
  const plan =
    held.plan ??
    held.entries.flatMap((entry) => (entry.role === 'assistant' ? entry.tools : [])).findLast((tool) => tool.plan)
      ?.plan;

  return (
    <>
      <main>
        <Heading {...{ name, title, session }} version={updatedAt} />
        <Toolbar session={name} held={held} />
        {isDeleted ? (
          <p className="empty" role="alert">
            <Trash2 /> This session was deleted.
          </p>
        ) : (
          <Warning text={held.error?.code && held.error.message} />
        )}
        {held.entries.length > 0 ? (
          <Reading
            key={`${view} ${visit}`}
            {...{ view, visit, store, held }}
            session={name}
            isAlive={Boolean(session && isAlive(session, now))}
          />
        ) : (
          held.session && <p className="empty">Nothing has been said yet.</p>
        )}
        {held.session && <Announcer key={view} entries={held.entries} />}
        {plan && plan.length > 0 && <PinnedPlan items={plan} />}
      </main>
      {panel === 'turns' && <TurnsPanel session={name} {...{ view, at, version }} />}
      {panel === 'activity' && <ActivityPanel session={name} version={version} />}
      {panel === 'export' && <ExportPanel session={name} view={view} />}
    </>
  );
}
