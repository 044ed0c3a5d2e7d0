import type { Entry } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { memo, use, useLayoutEffect, useRef } from 'react';
import { Markdown } from './markdown.tsx';
import { Memory } from './memory.ts';
import { Omitted } from './omitted.tsx';
import { QuestionCard } from './question.tsx';
import { ToolRow } from './tool-row.tsx';

const LABELS = { user: 'Prompt', assistant: 'Reply', notice: 'Notice' };

const scrollersIn = (element: HTMLElement | null) => [...(element?.querySelectorAll('pre, table') ?? [])];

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
      <article
        ref={article}
        className={entry.role}
        aria-label={LABELS[entry.role]}
        aria-current={isTarget}
        onScrollCapture={remember}
      >
        {entry.role === 'assistant' ? (
          <>
            {entry.text && (
              <div className="prose" aria-busy={entry.provisional}>
                <Markdown text={entry.text} />
              </div>
            )}
            {entry.tools.map((call) =>
              call.questions?.length ? (
                <QuestionCard key={call.id} call={call} />
              ) : (
                <ToolRow key={call.id} call={call} session={session} />
              ),
            )}
          </>
        ) : (
          entry.text && <p title={entry.timestamp && new Date(entry.timestamp).toLocaleString()}>{entry.text}</p>
        )}
        <Omitted parts={entry.omitted} />
      </article>
    );
  },
);
