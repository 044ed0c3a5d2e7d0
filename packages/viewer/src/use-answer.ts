import { useEffect, useState } from 'react';

/** The answer to a request, which is sent again when the function changes. The last answer stays meanwhile. */
export function useAnswer<T>(ask: (signal: AbortSignal) => Promise<T>): { value?: T; error?: string } {
  const [answer, setAnswer] = useState<{ value?: T; error?: string }>({});
  useEffect(() => {
    const abort = new AbortController();
    ask(abort.signal).then(
      (value) => abort.signal.aborted || setAnswer({ value }),
      (error: Error) => abort.signal.aborted || setAnswer({ error: error.message }),
    );
    return () => abort.abort();
  }, [ask]);
  return answer;
}
