import type { SessionName } from '@turntail/http/client';
import type { Hit } from '@turntail/search';
import { useCallback } from 'react';
import { client } from '../client.ts';
import { useRoute } from '../route.tsx';
import { ProviderTag } from '../sessions/provider.tsx';
import { useAnswer } from '../use-answer.ts';
import { PanelLink } from './panel.tsx';

const LEAD_CHARACTERS = 50;

function Marked({ text, query }: { text: string; query: string }) {
  const at = text.toLowerCase().indexOf(query.toLowerCase());
  if (at < 0) return text;
  const [from, end] = [Math.max(0, at - LEAD_CHARACTERS), at + query.length];
  return (
    <>
      {from > 0 && '…'}
      {text.slice(from, at)}
      <mark>{text.slice(at, end)}</mark>
      {text.slice(end)}
    </>
  );
}

function SessionHeading({ provider, id }: SessionName) {
  const { value } = useAnswer(useCallback((signal) => client.session({ provider, id }, { signal }), [provider, id]));
  return (
    <h3 className="line">
      <span className="clip">{value?.title ?? id}</span> <ProviderTag provider={provider} />
    </h3>
  );
}

/** Hits, under the titles of their sessions. */
export function Hits({ hits, query }: { hits: Hit[]; query: string }) {
  const route = useRoute();
  return (
    <ul className="rows hits">
      {hits.map(({ provider, session: id, entry, anchor, excerpt, tool }, index) => {
        const previous = hits[index - 1];
        return (
          <li key={`${provider} ${id} ${entry}`}>
            {(previous?.provider !== provider || previous.session !== id) && <SessionHeading {...{ provider, id }} />}
            <PanelLink
              to={{ session: { provider, id }, at: anchor, call: tool }}
              aria-current={route.session?.id === id && route.at === anchor && 'location'}
            >
              <span className="excerpt">
                <Marked text={excerpt} query={query} />
              </span>
              {tool && <span className="meta">In a tool call</span>}
            </PanelLink>
          </li>
        );
      })}
    </ul>
  );
}
