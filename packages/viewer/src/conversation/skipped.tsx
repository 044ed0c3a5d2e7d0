import type { View } from '@turntail/core';
import type { SessionName } from '@turntail/http/client';
import { useCallback } from 'react';
import { client } from '../client.ts';
import { useAnswer } from '../use-answer.ts';

/** Says what the reader skipped on the page that a session opens at. A conversation store does not keep this. */
export function Skipped({ session, view, at }: { session: SessionName; view?: View; at?: string }) {
  const { value } = useAnswer(
    useCallback(
      async (signal) => (await client.page(session, { view, around: at, signal })).diagnostics,
      [session, view, at],
    ),
  );
  if (!value?.length) return null;
  return (
    <p className="warning" role="note">
      Skipped while reading: {value.map(({ code, count }) => `${code.replaceAll('_', ' ')} ×${count}`).join(', ')}
    </p>
  );
}
