// What Hermes packs into a row's `content`: plain text or JSON parts, and around either, a compaction's summary.
import type { Omission } from '@turntail/core';
import { type DraftImage, dataUrlImage, inlineImage, joinBlocks, type Scan } from '@turntail/core/provider';
import { omittedWithNotes } from './injected.ts';
import { JSON_PREFIX, type Part, partsIn } from './records.ts';

/** How each form of a summary starts. */
const SUMMARY_OPENINGS = ['[CONTEXT COMPACTION', '[CONTEXT SUMMARY]:', '[PRIOR CONTEXT'];
const PRIOR_CONTEXT = /^\[PRIOR CONTEXT[^\n]*\n(.*?)\[END OF PRIOR CONTEXT/s;
const SUMMARY_CLOSING = '\n--- END OF CONTEXT SUMMARY';
const MEMORY = /<memory-context>.*?(<\/memory-context>|$)/gis;
const TASK_LIST = /^\[Your active task list was preserved/m;

/** A row's text, without what Hermes adds for the model. */
export interface Content {
  text: string;
  images?: DraftImage[];
  omitted?: Omission[];
  /** The row holds a summary, and `text` is that of the message merged with it, if any. */
  isSummary: boolean;
}

/** The text of a stored value, and its images. One that is only a link is marked as omitted. */
export function readText(stored: string, scan?: Scan): Pick<Content, 'text' | 'images' | 'omitted'> {
  if (!stored.startsWith(JSON_PREFIX)) return { text: stored };
  const parts = partsIn(stored.slice(JSON_PREFIX.length), scan);
  const images = parts.flatMap((part) => ('text' in part ? [] : [imageOf(part)]));
  return {
    text: joinBlocks(parts.map((part) => ('text' in part ? part.text : ''))),
    images: images.some(Boolean) ? images.filter((image) => image !== undefined) : undefined,
    omitted: images.includes(undefined) ? ['image'] : undefined,
  };
}

function imageOf({ image_url: link = '', source }: Exclude<Part, { text: string }>): DraftImage | undefined {
  return source
    ? inlineImage(source.media_type, source.data)
    : dataUrlImage(typeof link === 'string' ? link : link.url);
}

/** Reads a user's or an assistant's row. Only late builds flag a summary. */
export function readContent(row: { role: string; content?: string; isFlaggedSummary: boolean }, scan?: Scan): Content {
  const { text: whole, images, omitted } = readText(row.content ?? '', scan);
  const isSummary = row.isFlaggedSummary || startsSummary(whole);
  const text = (isSummary ? carriedBy(whole) : whole).replace(MEMORY, '');
  if (row.role !== 'user') return { text, omitted: images ? ['image'] : omitted, isSummary };
  const taskList = text.search(TASK_LIST);
  const message = taskList < 0 ? text : text.slice(0, taskList).trimEnd();
  return { text: message, images, omitted: omitted ?? (images ? undefined : omittedWithNotes(message)), isSummary };
}

const startsSummary = (text: string): boolean => SUMMARY_OPENINGS.some((start) => text.trimStart().startsWith(start));

/** A summary can quote its own markers, so each cut is made where it cannot let any of the summary through. */
function carriedBy(summary: string): string {
  const text = summary.trimStart();
  const carried = text.startsWith('[PRIOR CONTEXT') ? (PRIOR_CONTEXT.exec(text)?.[1] ?? '') : afterClosing(text);
  return startsSummary(carried) ? carriedBy(carried) : carried.trim();
}

function afterClosing(text: string): string {
  const closing = text.lastIndexOf(SUMMARY_CLOSING);
  const lineEnd = closing < 0 ? -1 : text.indexOf('\n', closing + 1);
  return lineEnd < 0 ? '' : text.slice(lineEnd);
}
