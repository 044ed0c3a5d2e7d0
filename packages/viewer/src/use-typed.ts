import { useEffect, useRef, useState } from 'react';
import { amend, useRoute } from './route.tsx';

const TYPING_MS = 200;

/** A field whose text goes into the address once typing pauses, or at `commit`. Back and Forward fill it in again. */
export function useTyped(name: 'query' | 'filter') {
  const committed = useRoute()[name] ?? '';
  const [draft, setDraft] = useState<string>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function commit(text = draft): void {
    clearTimeout(timer.current);
    if (text !== undefined) amend({ [name]: text });
    setDraft(undefined);
  }
  function onChange({ target: { value } }: { target: HTMLInputElement }): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => commit(value), TYPING_MS);
    setDraft(value);
  }
  return { committed, commit, field: { type: 'search', value: draft ?? committed, maxLength: 1024, onChange } };
}
