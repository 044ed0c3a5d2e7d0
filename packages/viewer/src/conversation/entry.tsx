import type { Entry } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { memo, use, useLayoutEffect, useRef } from 'react';
import { ROLES } from './announcer.tsx';
import { Clipped } from './clipped.tsx';
import { Images } from './images.tsx';
import { Markdown } from './markdown.tsx';
import { Memory } from './memory.ts';
import { QuestionCard } from './question.tsx';
import { ToolRow } from './tool-row.tsx';

const WHEN = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

const scrollersIn = (element: HTMLElement | null) => [...(element?.querySelectorAll('pre, table') ?? [])];

function Words({ entry, text }: { entry: Entry; text: string }) {
  if (entry.role !== 'assistant') return <p>{text}</p>;
  return (
    <div className="prose" aria-busy={entry.provisional}>
      <Markdown text={text} />
    </div>
  );
}

/** A prompt, a reply with its calls, or a notice. */
export const EntryView = memo(
  ({ entry, session, isTarget }: { entry: Entry; session: SessionName; isTarget: boolean }) => {
    const article = useRef<HTMLElement>(null);
    const { offsets } = use(Memory);
    const remember = () =>
      offsets.set(
        entry.id,
        scrollersIn(article.current).map(({ scrollLeft }) => scrollLeft),
      );
    useLayoutEffect(() => {
      const saved = offsets.get(entry.id);
      if (saved)
        for (const [index, element] of scrollersIn(article.current).entries()) element.scrollLeft = saved[index] ?? 0;
    }, [entry.id, offsets]);

    return (
      <>
        {entry.role === 'user' && entry.timestamp && (
          <time dateTime={entry.timestamp}>{WHEN.format(new Date(entry.timestamp))}</time>
        )}
        <article
          ref={article}
          className={entry.role}
          tabIndex={-1}
          aria-label={ROLES[entry.role]}
          aria-current={isTarget}
          onScrollCapture={remember}
        >
          <Clipped session={session} entry={entry.id} text={entry.text} omitted={entry.omitted}>
            {(text) => text && <Words entry={entry} text={text} />}
          </Clipped>
          {entry.role === 'user' && <Images session={session} entry={entry.id} images={entry.images} />}
          {entry.role === 'assistant' &&
            entry.tools.map((call) =>
              call.questions?.length ? (
                <QuestionCard key={call.id} call={call} />
              ) : (
                <ToolRow key={call.id} call={call} entry={entry.id} session={session} />
              ),
            )}
        </article>
      </>
    );
  },
);
