import { basename, dirname } from 'node:path';
import { HistoryError, type Reader } from '@turntail/core';
import { readerOf, type Source, sourceOf } from '@turntail/core/internal';
import { liveSession } from './live-session.ts';
import { socketPath } from './socket-file.ts';

/**
 * The same reader, fed by the extension while a Pi process has the session open. Every read follows the branch that Pi
 * has selected, and a subscription also shows the unfinished reply, unless the reader has `redact`. Otherwise it reads the file as before.
 */
export function withLive(reader: Reader): Reader {
  const source = sourceOf(reader);
  if (source.provider !== 'pi') {
    throw new HistoryError('invalid_argument', `withLive needs a reader of pi, not of ${source.provider}.`);
  }
  // A root is an agent folder or its `sessions`, so a reader that is given a home looks at no other home's sockets.
  const agentFolders = [...new Set(source.roots.map((root) => (basename(root) === 'sessions' ? dirname(root) : root)))];

  const open: Source['open'] = async (ref, options) => {
    const stored = await source.open(ref, options);
    const paths = agentFolders.flatMap((folder) => socketPath(folder, stored.id) ?? []);
    return liveSession(stored, paths, { signal: options?.signal, isRedacted: source.isRedacted });
  };
  return readerOf({ ...source, open }, () => reader.close());
}
