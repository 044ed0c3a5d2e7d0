// The first store kept what was on the screen as a `timeline`, with an item for each text and each call.
import { errorReason, notice, type Part } from '@turntail/core/provider';
import { injected } from './injected.ts';
import type { Item } from './records.ts';
import { finishCall, type Outcome, startCall } from './tools.ts';

const STATUSES = new Map<string, Outcome['status']>([
  ['success', 'ok'],
  ['rejected', 'denied'],
  ['denied', 'denied'],
]);

/** What one item means. */
export function itemParts(item: Item): Part[] {
  const { type, id, timestamp, text = '', callId = id, name = '', result } = item;
  if (type === 'user')
    return injected.isAll(text) ? [] : [{ role: 'user', id, timestamp, text: injected.remove(text) }];
  if (type === 'copilot') return [{ role: 'response', id, timestamp, blocks: [{ text }] }];
  if (type === 'error') return [{ ...notice('error', id, timestamp), reason: errorReason(text) }];

  const started = startCall({ toolCallId: callId, name, arguments: item.arguments });
  if (!started) return [];
  const call = result
    ? finishCall(started, { status: STATUSES.get(result.type) ?? 'error', text: result.log })
    : started;
  return [{ role: 'response', id, timestamp, blocks: [{ call }], endsTurn: result?.type === 'rejected' || undefined }];
}
