import type { Entry, Page, View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { ArrowDown } from 'lucide-react';
import { useCallback, useMemo, useRef, useState } from 'react';
import { client } from '../client.ts';
import { Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { Warning } from '../warning.tsx';
import { EntryList } from './entry-list.tsx';
import { Skipped } from './skipped.tsx';

interface Props {
  session: SessionName;
  view?: View;
  at: string;
  /** The call to open. */
  call?: string;
  /** The session's newest entries, which are followed. */
  live: readonly Entry[];
  onPlaceLost(id: string): void;
}

/** The excerpt continued by the live entries, if it reaches them. */
function joined(excerpt: Entry[], live: readonly Entry[]): readonly Entry[] | undefined {
  const end = excerpt.findIndex(({ id }) => id === live[0]?.id);
  if (end >= 0) return [...excerpt.slice(0, end), ...live];
  const start = live.findIndex(({ id }) => id === excerpt[0]?.id);
  return start < 0 ? undefined : live.slice(start);
}

/** The entries around a hit or a turn. Scrolling extends them both ways, and they are live once they reach the end. */
export function Excerpt({ session, view, at, call, live, onPlaceLost }: Props) {
  const { value, error } = useAnswer(
    useCallback((signal) => client.page(session, { view, around: at, signal }), [session, view, at]),
  );
  const [grown, setGrown] = useState<Page>();
  const [failure, setFailure] = useState<string>();
  const page = grown ?? value;
  const whole = useMemo(() => page && joined(page.entries, live), [page, live]);

  const extending = useRef<Page>(undefined);
  const extend = useCallback(
    async (side: 'cursor' | 'newer') => {
      if (!page || extending.current === page) return;
      extending.current = page;
      try {
        const more = await client.page(session, { view, cursor: page[side] });
        const entries = side === 'cursor' ? [...more.entries, ...page.entries] : [...page.entries, ...more.entries];
        setGrown({ ...page, entries, [side]: more[side] });
        setFailure(undefined);
      } catch (thrown) {
        extending.current = undefined;
        setFailure((thrown as Error).message);
      }
    },
    [page, session, view],
  );
  const older = useCallback(() => extend('cursor'), [extend]);
  const newer = useCallback(() => extend('newer'), [extend]);

  return (
    <>
      <Warning text={error ?? failure} />
      <Skipped diagnostics={page?.diagnostics} />
      <Link to={{ session, view }} className="latest">
        <ArrowDown /> Back to the latest
      </Link>
      {page && (
        <EntryList
          session={session}
          entries={whole ?? page.entries}
          target={{ entry: at.slice(at.lastIndexOf(' ') + 1), call }}
          isLive={Boolean(whole)}
          older={page.cursor ? older : undefined}
          newer={page.newer && !whole ? newer : undefined}
          onPlaceLost={onPlaceLost}
        />
      )}
    </>
  );
}
