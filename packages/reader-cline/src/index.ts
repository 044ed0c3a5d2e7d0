import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonReader } from '@turntail/core/json';
import { parts } from './entries.ts';
import { describe, type Facts, HEAD_BYTES, header, summary } from './facts.ts';
import { createdAt, fileAt, identify, locate, roots, sidecars } from './locate.ts';
import { type ClineRecord, decode, label } from './records.ts';
import { register } from './register.ts';
import { launch, related } from './related.ts';
import { spend } from './spend.ts';
import { approval, plan, taskParts } from './task-entries.ts';

/** A reader of Cline's sessions under `$CLINE_DIR` or `~/.cline`, and of its tasks there and in editors' storage. */
export const cline: (options?: ReaderOptions) => Reader = defineJsonReader<ClineRecord, Facts>({
  id: 'cline',
  name: 'Cline',
  variable: 'CLINE_DIR',
  roots,
  topFolders: ['sessions', 'tasks'],
  // A task folder is resumed from the editor's history, and has no command in today's CLI.
  resume: (id, [path = '']) => (fileAt(path).type === 'session' ? ['cline', '--id', id] : undefined),
  locate,
  identify,
  createdAt,
  sidecars,
  records: (path) => (fileAt(path).type === 'task' ? undefined : 'messages'),
  decode,
  label,
  header,
  headBytes: HEAD_BYTES,
  summary,
  describe,
  launch,
  related,
  plan,
  approval,
  register,
  spend,
  timeOf: (record) => ('kind' in record && record.kind.startsWith('resume_') ? undefined : record.ts),
  parts: (journal, scan, from, _leaf, _settings, found) =>
    fileAt(journal.path).type === 'task' ? taskParts(journal, scan, from) : parts(journal, scan, from, found),
});
