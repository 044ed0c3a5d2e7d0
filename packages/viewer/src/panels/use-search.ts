import type { SessionName } from '@turntail/http/client';
import type { Hit, MatchMode } from '@turntail/search';
import { useEffect, useRef, useState } from 'react';
import { client, isCursorError, keyOf, messageOf } from '../client.ts';

const HITS_AT_A_TIME = 50;

/** A session in which something was found, if only its title. */
export interface Found extends SessionName {
  title?: string;
  cwd?: string;
  hits: Hit[];
}

interface Progress {
  found: Found[];
  /** Hits and titles. */
  count: number;
  sessions: number;
  skipped: number;
  /** Null once everything has been searched. */
  cursor?: string | null;
  /** Absent until a search starts. */
  isRunning?: boolean;
  error?: string;
}

interface Options {
  query: string;
  match: MatchMode;
  technical: boolean;
  session?: SessionName;
  cwd?: string;
  subagents?: boolean;
  titles?: boolean;
}

const NOTHING: Progress = { found: [], count: 0, sessions: 0, skipped: 0 };

/** The latest search, and how far its list was scrolled. On a phone the panel closes for each hit, and Back finds it as it was. */
export const lastSearch = { key: '', progress: NOTHING, scrollTop: 0 };

function merged(found: Found[], more: Found[]): Found[] {
  const byKey = new Map(found.map((one) => [keyOf(one), one]));
  for (const one of more)
    byKey.set(keyOf(one), { ...one, hits: [...(byKey.get(keyOf(one))?.hits ?? []), ...one.hits] });
  return [...byKey.values()];
}

/** Runs a search step by step, until it has a screenful of hits, ends or is stopped. */
export function useSearch(options: Options) {
  const key = JSON.stringify(options);
  const [progress, setProgress] = useState(lastSearch.key === key ? lastSearch.progress : NOTHING);
  const abort = useRef<AbortController>(undefined);

  function report(next: Progress): void {
    Object.assign(lastSearch, { key, progress: next }, next.count === 0 && { scrollTop: 0 });
    setProgress(next);
  }

  async function run(from: Progress, wanted = from.count + HITS_AT_A_TIME): Promise<void> {
    abort.current?.abort();
    if (!options.query) return setProgress(NOTHING);
    abort.current = new AbortController();
    const { signal } = abort.current;
    let now: Progress = { ...from, isRunning: true, error: undefined };
    report(now);
    try {
      while (now.isRunning) {
        const { hits, titles = [], ...step } = await client.search({ ...options, cursor: now.cursor, signal });
        signal.throwIfAborted();
        const found = merged(now.found, [
          ...titles.map(({ provider, id, title, cwd }) => ({ provider, id, title, cwd, hits: [] })),
          ...hits.map((hit) => ({
            provider: hit.provider,
            id: hit.session,
            title: hit.title,
            cwd: hit.cwd,
            hits: [hit],
          })),
        ]);
        const count = found.reduce((sum, one) => sum + (one.hits.length || 1), 0);
        now = {
          found,
          count,
          isRunning: step.cursor !== null && count < wanted,
          cursor: step.cursor,
          sessions: now.sessions + step.sessions,
          skipped: now.skipped + step.skipped,
        };
        report(now);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (isCursorError(error) && from !== NOTHING) return run(NOTHING, wanted);
      report({ ...now, isRunning: false, error: messageOf(error) });
    }
  }

  useEffect(() => {
    const known = lastSearch.key === key ? lastSearch.progress : undefined;
    if (known && !known.isRunning) setProgress(known);
    else void run(known ?? NOTHING);
    return () => abort.current?.abort();
  }, [key]);

  function stop(): void {
    abort.current?.abort();
    report({ ...progress, isRunning: false });
  }
  return { ...progress, stop, more: () => run(progress), again: () => run(NOTHING) };
}
