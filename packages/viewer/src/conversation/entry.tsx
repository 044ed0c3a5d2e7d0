import type { Entry } from '@turntail/core';
import { memo } from 'react';
import { TerminalText, withoutCodes } from '../code/terminal-text.tsx';
import { moment } from '../format.ts';
import { ROLES } from '../reading/announcer.tsx';
import type { Target } from '../reading/use-found.ts';
import { Output } from './call-detail.tsx';
import { Clipped } from './clipped.tsx';
import { Images } from './images.tsx';
import { useInnerScroll } from './list-context.ts';
import { Markdown } from './markdown.tsx';
import { Omitted } from './omitted.tsx';
import { QuestionCard } from './question.tsx';
import { ToolRow } from './tool-row.tsx';

const REASONS = {
  rate_limit: 'Rate limit reached',
  auth: 'Not signed in',
  overloaded: 'Model overloaded',
  context: 'Context full',
  other: undefined,
};

function Words({ entry, text }: { entry: Entry; text: string }) {
  const scroll = useInnerScroll(entry.id);
  if (entry.role === 'assistant') {
    return (
      <div className="prose" aria-busy={entry.provisional} {...scroll}>
        <Markdown text={withoutCodes(text)} />
      </div>
    );
  }
  const reason = entry.role === 'notice' && entry.reason && REASONS[entry.reason];
  return (
    <p>
      {reason && <b>{reason} · </b>}
      <TerminalText text={text} />
    </p>
  );
}

/** What a `!` shell escape printed. */
const Printed = ({ id, output, isClipped }: { id: string; output: string; isClipped?: boolean }) => (
  <div className="detail" {...useInnerScroll(`${id} output`)}>
    <Clipped entry={id} part="output" start={output} isClipped={isClipped}>
      {(text) => <Output text={text} />}
    </Clipped>
  </div>
);

interface Props {
  entry: Entry;
  /** Set if a link led to this entry. */
  target?: Target;
  /** Whether a call of it that has no result may still get one. */
  mayRun: boolean;
}

/** A prompt, a reply with its calls, or a notice. */
export const EntryView = memo(({ entry, target, mayRun }: Props) => {
  const { id, omitted = [] } = entry;
  const output = entry.role === 'assistant' ? undefined : entry.output;
  const seekIn = (call?: string) => (target?.call === call ? target?.hidden : undefined);
  return (
    <>
      {entry.role === 'user' && entry.timestamp && <time dateTime={entry.timestamp}>{moment(entry.timestamp)}</time>}
      <article
        className={entry.role}
        data-kind={entry.role === 'notice' ? entry.kind : undefined}
        tabIndex={-1}
        aria-label={ROLES[entry.role]}
        aria-current={Boolean(target)}
      >
        <Clipped entry={id} start={entry.text} isClipped={omitted.includes('text')} seek={seekIn()}>
          {(text) => text && <Words entry={entry} text={text} />}
        </Clipped>
        {output && <Printed id={id} output={output} isClipped={omitted.includes('output')} />}
        <Omitted parts={omitted.filter((name) => name !== 'text' && !(output && name === 'output'))} />
        {entry.role === 'user' && <Images entry={id} images={entry.images} />}
        {entry.role === 'assistant' &&
          entry.tools.map((call) =>
            call.questions?.length ? (
              <QuestionCard key={call.id} call={call} mayRun={mayRun} />
            ) : (
              <ToolRow key={call.id} call={call} entry={id} mayRun={mayRun} seek={seekIn(call.id)} />
            ),
          )}
      </article>
    </>
  );
});
