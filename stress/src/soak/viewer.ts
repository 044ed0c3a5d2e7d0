import { isDeepStrictEqual } from 'node:util';
import { applyUpdate, type Entry, type Feed, type Reader } from 'turntail';

/** A subscription, folded as a host would fold it. A failure of its stream ends the process. */
export interface Viewer {
  name: string;
  /** Resolves once it has its first page. */
  ready: Promise<void>;
  /** Whether it holds the newest entries of a cold read, and at least one. */
  agreesWith(cold: Reader): Promise<boolean>;
  close(): void;
}

/** Follows a session until it is closed. */
export function startViewer(feed: Feed, reader: Reader, id: string, onUpdate: () => void): Viewer {
  const subscription = feed.subscribe(reader, id, { limit: 10 });
  let entries: readonly Entry[] = [];
  void (async () => {
    for await (const update of subscription) {
      entries = applyUpdate(entries, update);
      onUpdate();
    }
  })();
  return {
    name: `${reader.provider} ${id}`,
    ready: subscription.ready,
    async agreesWith(cold) {
      const all: Entry[] = [];
      for await (const entry of cold.entries(id)) all.push(entry);
      return entries.length > 0 && isDeepStrictEqual(entries, all.slice(-entries.length));
    },
    close: () => subscription.close(),
  };
}
