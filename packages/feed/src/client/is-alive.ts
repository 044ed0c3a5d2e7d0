import type { Session } from '@turntail/core';

const HOUR_MS = 3_600_000;
const LONGEST_SILENCE_MS = { working: HOUR_MS, idle: HOUR_MS, waiting: 72 * HOUR_MS };

/**
 * Whether a session's agent may still be there. Most agents leave no sign of having been killed, so where the card has no
 * `running`, an hour of silence counts as one, or three days if the session is waiting.
 */
export const isAlive = ({ latest, updatedAt }: Session, now = Date.now()): boolean =>
  latest?.running ?? now - Date.parse(updatedAt) < LONGEST_SILENCE_MS[latest?.activity ?? 'working'];
