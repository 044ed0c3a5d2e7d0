import type { UserEntry } from '@turntail/core';
import { isoTime } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { Content } from './records.ts';

const OPENING = '<user_query>';
/** What ends the typed text. */
export const CLOSING = '</user_query>';

const STAMP = /<timestamp>\w+, (\w{3} \d\d?, \d{4}), (\d\d?:\d\d)\s([AP]M) \(UTC(?:([+-]\d\d?)(?::(\d\d))?)?\)</;

/** What the person sent in a user message, if anything. */
export function readPrompt(content: Content[]): Pick<UserEntry, 'text' | 'timestamp' | 'omitted'> | undefined {
  const split = splitAtQuery(content);
  if (!split || injected.isAll(split.query)) return undefined;
  const { context, query } = split;
  const text = injected.remove(query);
  const hasImage = context.includes('<image_files>') || content.some(({ type }) => type === 'image');
  if (!hasImage && !text.trim()) return undefined;
  return { text, timestamp: timeIn(context), omitted: hasImage ? ['image'] : undefined };
}

/** Whether a user message is a query of Cursor's own, which sets the model to work again. */
export const isFollowUp = (content: Content[]): boolean => injected.isAll(splitAtQuery(content)?.query ?? '');

/** A message's query, and the context before it. Nothing outside the query is typed. */
function splitAtQuery(content: Content[]): { context: string; query: string } | undefined {
  const whole = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  // The typed text is not escaped, so it may hold the tags itself.
  const [start, end] = [openingIn(whole), whole.lastIndexOf(CLOSING)];
  if (start < 0 || end < start) return undefined;
  return { context: whole.slice(0, start), query: whole.slice(start + OPENING.length, end).replace(/^\n|\n$/g, '') };
}

/** Context can mention the tag in a sentence, so one that starts a line is believed first. */
function openingIn(whole: string): number {
  const atMargin = whole.search(/(?<=^|\n|<\/\w+>)<user_query>/);
  return atMargin < 0 ? whole.indexOf(OPENING) : atMargin;
}

/** A stamp is local time, with its offset in brackets, which `Date` would take for a comment. */
function timeIn(context: string): string | undefined {
  const [, day, time, half, hours = '+0', minutes = '00'] = STAMP.exec(context) ?? [];
  return day && isoTime(`${day} ${time} ${half} UTC${hours[0]}${hours.slice(1).padStart(2, '0')}${minutes}`);
}
