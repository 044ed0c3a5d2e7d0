import type { SessionName } from '@turntail/http/client';
import type { Hit } from '@turntail/search';
import { useEffect, useRef, useState } from 'react';
import { client } from '../client.ts';

const TYPING_MS = 200;
const HITS_AT_A_TIME = 50;

interface Progress {
  hits: Hit[];
  sessions: number;
  skipped: number;
  /** Null once everything has been searched. */
  cursor?: string | null;
  /** Absent until a search starts. */
  isRunning?: boolean;
  error?: string;
}

const NOTHING: Progress = { hits: [], sessions: 0, skipped: 0 };

/** Runs a search step by step, until it has a screenful of hits, ends or is stopped. */
export function useSearch(options: { query: string; session?: SessionName; cwd?: string; technical: boolean }) {
  const [progress, setProgress] = useState(NOTHING);
  const abort = useRef<AbortController>(undefined);

  async function run(from: Progress): Promise<void> {
    abort.current = new AbortController();
    const { signal } = abort.current;
    let now: Progress = { ...from, isRunning: true, error: undefined };
    setProgress(now);
    try {
      while (now.isRunning) {
        const step = await client.search({ ...options, cursor: now.cursor, signal });
        signal.throwIfAborted();
        const hits = [...now.hits, ...step.hits];
        const isRunning = step.cursor !== null && hits.length < from.hits.length + HITS_AT_A_TIME;
        now = {
          hits,
          isRunning,
          cursor: step.cursor,
          sessions: now.sessions + step.sessions,
          skipped: now.skipped + step.skipped,
        };
        setProgress(now);
      }
    } catch (error) {
      if (!signal.aborted) setProgress({ ...now, isRunning: false, error: (error as Error).message });
    }
  }

  useEffect(() => {
    setProgress(NOTHING);
    const timer = setTimeout(() => options.query.trim() && run(NOTHING), TYPING_MS);
    return () => {
      clearTimeout(timer);
      abort.current?.abort();
    };
  }, [JSON.stringify(options)]);

  function stop(): void {
    abort.current?.abort();
    setProgress((now) => ({ ...now, isRunning: false }));
  }
  return { ...progress, stop, more: () => run(progress) };
}
