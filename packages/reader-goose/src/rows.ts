// The rows of `messages`.
import { parseJson, type Scan } from '@turntail/core/provider';
import type { Row, Snapshot } from '@turntail/sqlite';
import { decodeMessage, type Message } from './records.ts';

/** SQL for a column that older schemas lack. */
export const optional = (snapshot: Snapshot, table: string, column: string): string =>
  snapshot.columns(table).has(column) ? column : 'NULL';

/** SQL for the columns that `messageIn` reads. */
export const messageColumns = (snapshot: Snapshot): string =>
  `id AS at, role, created_timestamp AS created, ${optional(snapshot, 'messages', 'message_id')} AS message_id,
   ${optional(snapshot, 'messages', 'metadata_json')} AS metadata, ${snapshot.bounded('content_json')}`;

/** The message in a row. */
export function messageIn(row: Row, scan: Scan): Message | undefined {
  const { message_id: id, role, created } = row;
  const content = parseJson(row.content_json);
  scan.observe?.({ type: role });
  if (scan.observe && Array.isArray(content)) for (const block of content) scan.observe({ type: Object(block).type });
  return decodeMessage({ id, role, created, content, metadata: parseJson(row.metadata) }, scan);
}
