import type { Entry } from '@turntail/core';
import { useEffect, useRef, useState } from 'react';

const RECENT_ENTRIES = 40;
const MOST_AT_ONCE = 3;
const MOST_CHARACTERS = 280;

/** What an entry is called. */
export const ROLES = { user: 'Prompt', assistant: 'Reply', notice: 'Notice' };

interface Saying {
  key: string;
  text: string;
}

/** Calls are too many to listen to, and streamed text would be read again with each word. */
function sayingsOf(entry: Entry): Saying[] {
  if (entry.role === 'assistant' && entry.provisional) return [];
  const questions = entry.role === 'assistant' ? entry.tools.flatMap((call) => call.questions ?? []) : [];
  return [
    ...(entry.text ? [{ key: entry.id, text: `${ROLES[entry.role]}: ${entry.text}` }] : []),
    ...questions.map(({ question }, index) => ({ key: `${entry.id} ${index}`, text: `Question: ${question}` })),
  ];
}

/**
 * Tells a screen reader what is said after the entries that it was mounted with. The list itself cannot be the live
 * region, since scrolling mounts old entries in it.
 */
export function Announcer({ entries }: { entries: readonly Entry[] }) {
  const known = useRef<Set<string>>(undefined);
  const [fresh, setFresh] = useState<Saying[]>([]);
  useEffect(() => {
    const recent = entries.slice(-RECENT_ENTRIES).flatMap(sayingsOf);
    const before = known.current;
    known.current = new Set(recent.map(({ key }) => key));
    const added = before ? recent.slice(recent.findLastIndex(({ key }) => before.has(key)) + 1) : [];
    if (added.length > 0) setFresh(added.slice(-MOST_AT_ONCE));
  }, [entries]);

  return (
    <div className="unseen" role="log" aria-live="polite" aria-label="New entries">
      {fresh.map(({ key, text }) => (
        <p key={key}>{text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS).toWellFormed()}…` : text}</p>
      ))}
    </div>
  );
}
