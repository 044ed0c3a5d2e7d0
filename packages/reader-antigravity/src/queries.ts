import type { Snapshot } from '@turntail/sqlite';
import { STEP } from './records.ts';

/** The column's default, 0, tells nothing about a step. */
const TEXT_TYPES = [0, ...Object.values(STEP)].join(', ');

const steps = (snapshot: Snapshot, payload = 'step_payload'): string =>
  `SELECT idx AS at, ${snapshot.bounded(['step_payload', payload])} FROM steps`;

/** All the SQL that this reader runs. A payload is the whole step: the other columns only copy parts of it. */
export const QUERIES = {
  stepsBelow: (snapshot: Snapshot) => `${steps(snapshot)} WHERE idx < ? ORDER BY idx DESC`,
  /** The same with empty payloads for the steps that run tools, whose places a search still needs for its anchors. */
  textStepsBelow: (snapshot: Snapshot) =>
    `${steps(snapshot, `iif(step_type IN (${TEXT_TYPES}), step_payload, x'')`)} WHERE idx < ? ORDER BY idx DESC`,
  lastIndex: 'SELECT max(idx) AS at FROM steps',
  newestOfType: (snapshot: Snapshot) => `${steps(snapshot)} WHERE step_type = ? ORDER BY idx DESC LIMIT 4`,
  oldestOfType: (snapshot: Snapshot) => `${steps(snapshot)} WHERE step_type = ? ORDER BY idx LIMIT 4`,
  modelCallsBelow: (snapshot: Snapshot) =>
    `SELECT idx AS at, ${snapshot.bounded('data')} FROM gen_metadata WHERE idx < ? ORDER BY idx DESC`,
  header: (snapshot: Snapshot) => `SELECT ${snapshot.bounded('data')} FROM trajectory_metadata_blob WHERE id = 'main'`,
  lastMetadata: (snapshot: Snapshot) => `SELECT ${snapshot.bounded('metadata')} FROM steps ORDER BY idx DESC LIMIT 1`,
  // Status 9 is that of a step which awaits approval. Parallel calls put it among the last few.
  awaitingApproval: `SELECT idx AS at, hex(substr(metadata, 1, 16)) AS created
    FROM steps WHERE idx > (SELECT max(idx) FROM steps) - 16 AND status = 9 ORDER BY idx LIMIT 1`,
  // A step's metadata starts with the time of its creation.
  stamps: `SELECT idx AS at, step_type, status, octet_length(step_payload), hex(substr(metadata, 1, 16))
    FROM steps WHERE idx BETWEEN ? AND ? ORDER BY idx DESC`,
  summary: `SELECT substr(coalesce(nullif(title, ''), preview), 1, 1024) AS title
    FROM conversation_summaries WHERE conversation_id = ?`,
};
