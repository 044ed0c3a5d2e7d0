import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { roots } from './locate.ts';
import { connect } from './store.ts';
import { PLAN_MARKERS } from './tools.ts';

/** A reader of Codex's sessions, under `$CODEX_HOME` or `~/.codex`. */
export const codex: (options?: ReaderOptions) => Reader = defineReader({
  id: 'codex',
  name: 'Codex',
  aliases: ['openaicodex'],
  variable: 'CODEX_HOME',
  roots,
  topFolders: ['sessions', 'archived_sessions'],
  resume: (id) => ['codex', 'resume', id],
  planMarkers: PLAN_MARKERS,
  connect,
});
