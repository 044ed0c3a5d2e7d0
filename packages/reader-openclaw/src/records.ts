// The fields that OpenClaw adds to Pi's entries. Pi's own are read by Pi's reader.
import type { Link } from '@turntail/core/jsonl';
import type { Scan } from '@turntail/core/provider';
import { flag, loose, number, parseNoting, text, tokens } from '@turntail/fields';
import * as z from 'zod/mini';

const Usage = z.object({
  input: tokens,
  output: tokens,
  cacheRead: tokens,
  cacheWrite: tokens,
  cost: loose(z.object({ total: number })),
});

const Message = z.object({
  role: text,
  provider: text,
  model: text,
  usage: loose(Usage),
  display: flag,
  provenance: loose(z.object({ kind: text })),
  openclawAbort: loose(z.object({ aborted: flag })),
  // The rest of this describes the sender.
  __openclaw: loose(
    z.object({
      media: loose(z.array(z.object({ kind: text }))),
      // What was typed, where the web chat has added the page that was open.
      workContext: loose(z.object({ text })),
    }),
  ),
  details: loose(z.object({ status: text, exitCode: number, durationMs: number, childSessionKey: text })),
});

const Event = z.object({
  type: z.string(),
  id: text,
  parentId: loose(z.nullable(z.string())),
  timestamp: text,
  targetId: loose(z.nullable(z.string())),
  appendMode: text,
  cwd: text,
  parentSession: text,
  message: loose(Message),
});

/** One entry of a transcript, with the stored object for Pi's reader. */
export type Event = z.infer<typeof Event> & { stored: object };

/** Implements `decode`. */
export function decode(stored: object, scan: Scan): Event | undefined {
  const event = parseNoting(Event, stored, scan);
  return event && { ...event, stored };
}

/** An entry's place in the tree. A `leaf` stands for its target, and a side entry for whatever precedes it. */
export function link({ type, id, parentId, targetId, appendMode }: Event): Link | undefined {
  if (type === 'session' || id === undefined) return undefined;
  if (appendMode === 'side' && type !== 'leaf') return { id };
  return { id, parent: type === 'leaf' ? targetId : parentId };
}
