import { useEffect, useRef, useState } from 'react';
import { messageOf } from './client.ts';

const LEAST_REST_MS = 500;
/** An answer may cost a read of the whole session, so the server rests this many times as long as it took. */
const REST_FACTOR = 4;

/** What a request gave, or why it failed. */
export interface Answer<T> {
  value?: T;
  error?: string;
  /** Sends it again now. */
  retry(): void;
}

/**
 * The answer to a request. It is sent again at once when the function changes, and after a rest when `version` does,
 * however often that is. The last answer stays meanwhile, and beside an error.
 */
export function useAnswer<T>(ask: (signal: AbortSignal) => Promise<T>, version?: unknown): Answer<T> {
  const [retries, setRetries] = useState(0);
  const [answer, setAnswer] = useState<{ value?: T; error?: string }>({});
  const wake = useRef<() => void>(undefined);
  useEffect(() => wake.current?.(), [version]);

  useEffect(() => {
    const abort = new AbortController();
    const { signal } = abort;
    async function follow(): Promise<void> {
      while (!signal.aborted) {
        const changed = new Promise<void>((resolve) => {
          wake.current = resolve;
        });
        const start = performance.now();
        await ask(signal).then(
          (value) => signal.aborted || setAnswer({ value }),
          (error) => signal.aborted || setAnswer(({ value }) => ({ value, error: messageOf(error) })),
        );
        const restMs = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - start));
        await Promise.all([changed, new Promise((resolve) => setTimeout(resolve, restMs))]);
      }
    }
    void follow();
    return () => abort.abort();
  }, [ask, retries]);

  function retry(): void {
    setAnswer(({ value }) => ({ value }));
    setRetries(retries + 1);
  }
  return { ...answer, retry };
}
