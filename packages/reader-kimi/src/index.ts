import { join } from 'node:path';
import type { Reader, ReaderOptions } from '@turntail/core';
import { defineJsonlReader } from '@turntail/core/jsonl';
import { parts } from './entries.ts';
import { checkHeader } from './header.ts';
import { decode, type KimiRecord, label } from './records.ts';
import { agentAt, idOf } from './session.ts';
import { spend } from './spend.ts';
import { store } from './store.ts';

/** A reader of Kimi Code's sessions, under `$KIMI_CODE_HOME` or `~/.kimi-code`. */
export const kimi: (options?: ReaderOptions) => Reader = defineJsonlReader<KimiRecord, unknown>({
  id: 'kimi',
  name: 'Kimi Code',
  aliases: ['kimicode'],
  variable: 'KIMI_CODE_HOME',
  roots: ({ home, env }) => [env.KIMI_CODE_HOME || join(home, '.kimi-code')],
  topFolders: ['sessions'],
  ...store,
  decode,
  label,
  checkHeader,
  spend,
  timeOf: ({ type, time }) => (type === 'metadata' ? undefined : time),
  parts(journal, scan, from, _leaf, settings) {
    const { session } = agentAt(journal.path);
    return parts(journal, scan, from, settings, (agent) => idOf(session, agent));
  },
});
