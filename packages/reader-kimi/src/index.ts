import { join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { approval } from './approval.ts';
import { attachmentsOf } from './attachments.ts';
import { parts } from './entries.ts';
import { checkHeader } from './header.ts';
import { launch } from './launch.ts';
import { decode, type KimiRecord, label } from './records.ts';
import { agentAt, idOf } from './session.ts';
import { spend } from './spend.ts';
import { store } from './store.ts';
import { PLAN_MARKERS } from './tools.ts';

/** A reader of Kimi Code's sessions, under `$KIMI_CODE_HOME` or `~/.kimi-code`. */
export const kimi: (options?: ReaderOptions) => Reader = defineJsonlReader<KimiRecord, unknown>({
  id: 'kimi',
  name: 'Kimi Code',
  aliases: ['kimicode'],
  variable: 'KIMI_CODE_HOME',
  roots: ({ home, env }) => [env.KIMI_CODE_HOME || join(home, '.kimi-code')],
  topFolders: ['sessions'],
  resume: (id) => ['kimi', '--session', id],
  planMarkers: PLAN_MARKERS,
  ...store,
  launch,
  decode,
  label,
  checkHeader,
  spend,
  approval,
  timeOf: ({ type, time }) => (type === 'metadata' ? undefined : time),
  parts(journal, scan, from, _leaf, settings) {
    const { session } = agentAt(journal.path);
    return parts(journal, scan, from, settings, {
      sessionOf: (agent) => idOf(session, agent),
      attachments: attachmentsOf(journal.path, settings),
    });
  },
});
