import { quietScan, type Scan } from '@turntail/core/provider';
import type { Agent } from './agents.ts';
import { decode } from './decode.ts';
import { readPrompt } from './entries.ts';
import type { StoredMessage } from './rows.ts';

/** What 1.x calls a session until the model has named it. */
const PLACEHOLDER = /^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** Whether a session has a title of its own. */
export const isNamed = (title: string | undefined): boolean => !!title && !PLACEHOLDER.test(title);

/** The text of the first prompt among some messages, which stands in for a title. */
export function firstPromptIn(messages: Iterable<StoredMessage>, agent: Agent, scan: Scan): string | undefined {
  for (const stored of messages) {
    const decoded = decode(stored, quietScan(scan), agent);
    const text = decoded && readPrompt(decoded)?.text;
    if (text) return text;
  }
  return undefined;
}
