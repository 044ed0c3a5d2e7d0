import type { SessionName } from '@turntail/http/client';
import { type KeyboardEvent, useCallback } from 'react';
import { client } from '../client.ts';
import { parseQuery } from '../query.ts';
import { amend, useRoute } from '../route.tsx';
import { Segments } from '../segments.tsx';
import { useAnswer } from '../use-answer.ts';
import { useTyped } from '../use-typed.ts';
import { Warning } from '../warning.tsx';
import { Hits } from './hits.tsx';
import { Panel } from './panel.tsx';
import { useSearch } from './use-search.ts';

const SCOPES = { session: 'Session', directory: 'Directory', everything: 'Everything' };
const MANY_SESSIONS = { subagents: true, titles: true };

/** Searches the session, its directory or everything. In the address, the scope is `everything` or `in:` and a directory. */
export function SearchPanel({ session }: { session?: SessionName }) {
  const route = useRoute();
  const { committed, commit, field } = useTyped('query');
  const chosenCwd = route.scope?.startsWith('in:') ? route.scope.slice(3) : undefined;
  const ownCwd = useAnswer(useCallback(async (signal) => session && client.session(session, { signal }), [session]))
    .value?.cwd;
  const cwd = chosenCwd ?? ownCwd;
  const scope = chosenCwd ? 'directory' : route.scope || !session ? 'everything' : 'session';
  const technical = Boolean(route.tools);
  const within = scope === 'session' ? { session } : { ...MANY_SESSIONS, cwd: chosenCwd };
  const search = useSearch({ ...parseQuery(committed), technical, ...within });
  const isStarted = search.isRunning !== undefined;

  const onKeyDown = ({ key, nativeEvent }: KeyboardEvent) => {
    if (key !== 'Enter' || nativeEvent.isComposing) return;
    if (field.value === committed) void search.again();
    commit();
  };

  return (
    <Panel title="Search">
      <input id="query" aria-label="Search for" placeholder="Words, or a “phrase”" onKeyDown={onKeyDown} {...field} />
      <div className="bar">
        <Segments
          label="Where to search"
          choices={SCOPES}
          value={scope}
          isDisabled={(name) => (name === 'session' && !session) || (name === 'directory' && !cwd)}
          onChange={(name) => amend({ scope: { session: undefined, directory: `in:${cwd}`, everything: name }[name] })}
        />
        <label>
          <input
            type="checkbox"
            checked={technical}
            onChange={() => amend({ tools: technical ? undefined : 'true' })}
          />{' '}
          Include tool calls
        </label>
      </div>
      <div className="bar meta">
        <span role="status">
          {search.isRunning && 'Searching… '}
          {isStarted && `Hits: ${search.count} · sessions searched: ${search.sessions}`}
          {search.skipped > 0 && ` · unreadable: ${search.skipped}`}
        </span>
        {isStarted && search.cursor !== null && !search.error && (
          <button type="button" onClick={search.isRunning ? search.stop : search.more}>
            {search.isRunning ? 'Stop' : 'Find more'}
          </button>
        )}
      </div>
      <Warning text={search.error} onRetry={search.more} />
      {search.cursor === null && search.count === 0 && (
        <p className="note">Nothing matches.{!technical && ' Tool calls were not searched.'}</p>
      )}
      {/* A search that was opened on the board must go on covering everything once a hit has opened a session. */}
      <Hits found={search.found} typed={committed} scope={scope === 'everything' ? scope : route.scope} />
    </Panel>
  );
}
