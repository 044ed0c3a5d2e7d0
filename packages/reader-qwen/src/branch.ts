import { type AnyJournal, ancestors, Journal, type Link, type Located } from '@turntail/core/jsonl';
import type { Position, Scan } from '@turntail/core/provider';
import type { QwenRecord } from './records.ts';

/** Qwen writes these beside the conversation. One can come last, with an older record as its parent. */
const OUTSIDE_TREE = /^(?:session_artifact_|session_sources_snapshot$|managed_session_)/;

/** Every other record is in the tree, hidden and unknown ones too. */
const link = ({ uuid, parentUuid, subtype = '' }: QwenRecord): Link | undefined =>
  OUTSIDE_TREE.test(subtype) ? undefined : { id: uuid, parent: parentUuid };

/** The last record and its ancestors, newest first. A document of 0.1 has no branches. */
export const activeBranch = (
  journal: AnyJournal<QwenRecord>,
  scan: Scan,
  from?: Position,
): AsyncIterable<Located<QwenRecord>> =>
  journal instanceof Journal ? ancestors(journal, { link }, scan, from) : journal.backward(scan, { end: from?.at });
