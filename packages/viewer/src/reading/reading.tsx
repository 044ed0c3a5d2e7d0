import type { Entry, View } from '@turntail/core';
import type { Conversation, ConversationStore } from '@turntail/feed/client';
import type { SessionName } from '@turntail/http/client';
import { ArrowDown, History, X } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import { termsIn } from '../query.ts';
import { Link, useRoute } from '../route.tsx';
import { Warning } from '../warning.tsx';
import { EntryList } from './entry-list.tsx';
import { END, type Place, rememberedOf, rememberPlace } from './remembered.ts';
import { Skipped } from './skipped.tsx';
import type { Target } from './use-found.ts';
import { entryOf, useStretch } from './use-stretch.ts';

const CHANGES = {
  undone: 'The history changed: some of it was undone or rewritten.',
  gone: 'The history changed, and that place is no longer in it. This is the latest.',
};

interface Props {
  session: SessionName;
  view?: View;
  visit: number;
  store: ConversationStore;
  held: Conversation;
  isAlive: boolean;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** The text that an entry came with, as far as a hit in it or in one of its calls is concerned. */
const textOf = (entry: Entry, call?: string): string =>
  [entry.text, ...(call && entry.role === 'assistant' ? stringsIn(entry.tools) : [])].join('\n');

/** One visit to a session's entries. It opens where that visit left off, or at the link's target, or where the last visit did. */
export function Reading({ session, view, visit, store, held, isAlive }: Props) {
  const { at, call, mark = '' } = useRoute();
  const [{ remembered, place }] = useState(() => {
    const remembered = rememberedOf(session);
    const { places, opened } = remembered;
    const [, place] = places.find(([earlier]) => earlier === visit) ?? (at ? undefined : places.at(-1)) ?? [];
    if (call && !place && !opened.includes(call)) opened.push(call);
    return { remembered, place };
  });
  const current = useRef(place);
  const reading = () => (current.current ? current.current.landmarks[0]?.[0] : at);
  const { stretch, load, failure, change, dismiss, diagnostics } = useStretch({
    ...{ session, view, store, held, reading },
    start: reading(),
  });

  const targetEntry = at === undefined ? undefined : stretch?.entries.find(({ id }) => id === entryOf(at));
  const target = useMemo((): Target | undefined => {
    if (!targetEntry) return undefined;
    const [terms, text] = [termsIn(mark), textOf(targetEntry, call)];
    return { entry: targetEntry.id, call, terms, hidden: terms.filter((term) => !term.test(text)) };
  }, [targetEntry?.id, call, mark]);

  const onPlace = (next: Place) => {
    current.current = next;
    rememberPlace(remembered, visit, next);
  };

  return (
    <div className="reading">
      <Warning text={failure?.message} onRetry={failure?.retry} />
      <Skipped diagnostics={diagnostics} />
      {change && (
        <p className="changed" role="alert">
          <History /> <span>{CHANGES[change]}</span>
          <button type="button" className="icon" aria-label="Dismiss" onClick={dismiss}>
            <X />
          </button>
        </p>
      )}
      {(stretch ? !stretch.isLive : failure) && (
        <Link to={{ session, view }} className="latest" onClick={() => rememberPlace(remembered, 0, END)}>
          <ArrowDown /> Back to the latest
        </Link>
      )}
      {stretch && (
        <EntryList
          {...{ session, remembered, stretch, target, place, isAlive, load, onPlace }}
          cwd={held.session?.cwd}
        />
      )}
    </div>
  );
}
