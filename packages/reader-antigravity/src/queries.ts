import type { Snapshot } from '@turntail/sqlite';

const steps = (snapshot: Snapshot): string => `SELECT idx, ${snapshot.bounded('step_payload')} FROM steps`;

/** All the SQL that this reader runs. A payload is the whole step: the other columns only copy parts of it. */
export const QUERIES = {
  stepsBelow: (snapshot: Snapshot) => `${steps(snapshot)} WHERE idx < ? ORDER BY idx DESC`,
  newestOfType: (snapshot: Snapshot) => `${steps(snapshot)} WHERE step_type = ? ORDER BY idx DESC LIMIT 4`,
  oldestOfType: (snapshot: Snapshot) => `${steps(snapshot)} WHERE step_type = ? ORDER BY idx LIMIT 4`,
  header: (snapshot: Snapshot) => `SELECT ${snapshot.bounded('data')} FROM trajectory_metadata_blob WHERE id = 'main'`,
  // A step's metadata starts with the time of its creation.
  stamps: `SELECT idx AS at, step_type, status, octet_length(step_payload), hex(substr(metadata, 1, 16))
    FROM steps WHERE idx >= ? ORDER BY idx DESC`,
  summary: `SELECT substr(coalesce(nullif(title, ''), preview), 1, 1024) AS title
    FROM conversation_summaries WHERE conversation_id = ?`,
};
