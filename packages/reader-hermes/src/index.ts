import type { Reader, ReaderOptions } from '@turntail/core';
import { defineReader } from '@turntail/core/provider';
import { roots } from './locate.ts';
import { connect } from './store.ts';

/** A reader of Hermes Agent's sessions, in every profile under `$HERMES_HOME` or `~/.hermes`. */
export const hermes: (options?: ReaderOptions) => Reader = defineReader({
  id: 'hermes',
  name: 'Hermes',
  aliases: ['hermesagent'],
  variable: 'HERMES_HOME',
  roots,
  connect,
});
