import type { Page, View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { useCallback, useState } from 'react';
import { client } from '../client.ts';
import { Link } from '../route.tsx';
import { useAnswer } from '../use-answer.ts';
import { EntryList } from './entry-list.tsx';

/** The entries around a hit or a turn. They are read once, and not followed. */
export function Excerpt({ session, view, at }: { session: SessionName; view?: View; at: string }) {
  const { value, error } = useAnswer(
    useCallback((signal) => client.page(session, { view, around: at, signal }), [session, view, at]),
  );
  const [grown, setGrown] = useState<Page>();
  const [failure, setFailure] = useState<string>();
  const page = grown ?? value;

  const extend = useCallback(
    async (side: 'cursor' | 'newer') => {
      if (!page) return;
      try {
        const more = await client.page(session, { view, cursor: page[side] });
        const entries = side === 'cursor' ? [...more.entries, ...page.entries] : [...page.entries, ...more.entries];
        // Of two requests that set out from one page, the first to arrive counts.
        setGrown((now = page) => (now === page ? { ...page, entries, [side]: more[side] } : now));
      } catch (thrown) {
        setFailure((thrown as Error).message);
      }
    },
    [page, session, view],
  );
  const older = useCallback(() => extend('cursor'), [extend]);

  return (
    <>
      {(error ?? failure) && (
        <p className="warning" role="alert">
          {error ?? failure}
        </p>
      )}
      {page && (
        <EntryList
          session={session}
          entries={page.entries}
          target={at.split(' ').at(-1)}
          older={page.cursor ? older : undefined}
        />
      )}
      <div className="bar pinned">
        <Link to={{ session, view }}>Back to the latest</Link>
        {page?.newer && (
          <button type="button" onClick={() => extend('newer')}>
            Load later entries
          </button>
        )}
      </div>
    </>
  );
}
