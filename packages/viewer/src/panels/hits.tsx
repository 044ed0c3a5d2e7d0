import type { UIEvent } from 'react';
import { keyOf } from '../client.ts';
import { withoutCodes } from '../code/terminal-text.tsx';
import { moment } from '../format.ts';
import { Path } from '../path.tsx';
import { matchesIn, termsIn } from '../query.ts';
import { ROLES } from '../reading/announcer.tsx';
import { Link, useRoute } from '../route.tsx';
import { ProviderTag } from '../sessions/provider.tsx';
import { type Found, lastSearch } from './use-search.ts';

const LEAD_CHARACTERS = 50;

function Marked({ text, terms }: { text: string; terms: RegExp[] }) {
  const matches = matchesIn(text, terms);
  const start = Math.max(0, (matches[0]?.index ?? 0) - LEAD_CHARACTERS);
  let end = start;
  const parts = matches.flatMap(({ 0: word, index }) => {
    const before = text.slice(end, index).toWellFormed();
    end = index + word.length;
    return [before, <mark key={index}>{word}</mark>];
  });
  return [start > 0 && '…', ...parts, text.slice(end)];
}

const restoreScroll = (list: HTMLElement | null) => list?.scrollTo(0, lastSearch.scrollTop);
const noteScroll = ({ currentTarget }: UIEvent) => {
  lastSearch.scrollTop = currentTarget.scrollTop;
};

/** Hits, under their sessions. `scope` is what the search covers after one of them has been opened. */
export function Hits({ found, typed, scope }: { found: Found[]; typed: string; scope?: string }) {
  const route = useRoute();
  const terms = termsIn(typed);
  return (
    <div className="hits" ref={restoreScroll} onScroll={noteScroll}>
      {found.map(({ provider, id, title = id, cwd, hits }) => (
        <section key={keyOf({ provider, id })}>
          <h3>
            <Link to={{ session: { provider, id }, scope }} className="title">
              <span className="clip">
                <Marked text={title} terms={terms} />
              </span>
            </Link>
          </h3>
          <p className="line meta">
            <ProviderTag provider={provider} /> <Path path={cwd} />
          </p>
          {hits.length > 0 && (
            <ul className="rows">
              {hits.map(({ entry, anchor, excerpt, tool, role, timestamp }) => (
                <li key={entry}>
                  <Link
                    to={{ session: { provider, id }, at: anchor, call: tool, mark: typed, scope }}
                    aria-current={route.session?.id === id && route.at === anchor && 'location'}
                  >
                    <span className="excerpt">
                      <Marked text={withoutCodes(excerpt)} terms={terms} />
                    </span>
                    <span className="meta">
                      {tool ? 'In a tool call' : ROLES[role]}
                      {timestamp && ` · ${moment(timestamp)}`}
                    </span>
                  </Link>
                </li>
              ))}
            </ul>
          )}
        </section>
      ))}
    </div>
  );
}
