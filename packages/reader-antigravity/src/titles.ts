import { join } from 'node:path';
import { HistoryError } from '@turntail/core';
import { type Files, readRange, statOf } from '@turntail/core/jsonl';
import type { Scan } from '@turntail/core/provider';
import type { Databases, Snapshot } from '@turntail/sqlite';
import { QUERIES } from './queries.ts';
import { decodeStep, STEP } from './records.ts';

const ANNOTATION_BYTES = 16 * 1024;
const TITLE = /(?:^|\s)title:\s*"((?:[^"\\\n]|\\.)*)"/;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-f]{1,2})|u([\da-f]{4})|(.))/gi;
const CONTROLS = 'abfnrtv';

/** The title that lies beside a conversation: its annotation, or else what the picker has cached. */
export async function givenTitle(databases: Databases, root: string, id: string, scan: Scan): Promise<string> {
  const summaries = join(root, 'conversation_summaries.db');
  try {
    const annotated = annotatedTitle(databases.files, join(root, 'annotations', `${id}.pbtxt`));
    if (annotated || !statOf(summaries)) return annotated;
    const row = await databases.at(summaries).read(scan, (snapshot) => snapshot.row(QUERIES.summary, id));
    return typeof row?.title === 'string' ? row.title : '';
  } catch (error) {
    // The conversation is whole without either file.
    if (error instanceof HistoryError) return '';
    throw error;
  }
}

/** The title in a conversation's own steps: that of the latest checkpoint, or else the first prompt. */
export function ownTitle(snapshot: Snapshot): string | undefined {
  for (const row of snapshot.rows(QUERIES.newestOfType(snapshot), STEP.checkpoint)) {
    const step = decodeStep(row.step_payload);
    if (step?.type === 'checkpoint' && step.title) return step.title;
  }
  for (const row of snapshot.rows(QUERIES.oldestOfType(snapshot), STEP.prompt)) {
    const step = decodeStep(row.step_payload);
    if (step?.type === 'prompt' && step.text) return step.text;
  }
  return undefined;
}

/** An annotation is protobuf text, whose octal and hex escapes are bytes of UTF-8. */
function annotatedTitle(files: Files, path: string): string {
  const stats = statOf(path) && files.inspect(path);
  if (!stats) return '';
  const text = readRange(path, stats, 0, Math.min(stats.size, ANNOTATION_BYTES)).toString('latin1');
  const bytes = (TITLE.exec(text)?.[1] ?? '').replace(ESCAPE, (_escape, octal, hex, unit, other: string) => {
    if (unit) return Buffer.from(String.fromCharCode(Number.parseInt(unit, 16))).toString('latin1');
    if (octal || hex) return String.fromCharCode(Number.parseInt(octal ?? hex, octal ? 8 : 16));
    return CONTROLS.includes(other) ? ' ' : other;
  });
  return Buffer.from(bytes, 'latin1').toString();
}
