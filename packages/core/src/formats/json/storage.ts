import { LRUCache } from 'lru-cache';
import type { Storage } from '../jsonl/storage.ts';
import { DocumentJournal, type Version } from './document-journal.ts';
import { DocumentSummary, type HeaderRules } from './document-summary.ts';

const MAX_FILES = 64;

/** How an agent lays out its JSON documents. */
export interface DocumentLayout<F> extends HeaderRules<F> {
  /**
   * The top-level field whose array holds the records. Leave it out if the document is itself that array.
   * For an agent that has several layouts, give a function of the file's path.
   */
  records?: string | ((path: string) => string | undefined);
}

/** What `jsonDocuments` takes. */
export interface JsonStorageOptions<F> extends DocumentLayout<F> {
  /** How the documents' names end. Any other file is read as JSON lines. By default, every file is a document. */
  extension?: string;
}

/** The `storage` of an agent that keeps some sessions as JSON documents and others as JSON lines. */
export function jsonDocuments<F>(layout: JsonStorageOptions<F>): Storage<F> {
  const { extension = '', records } = layout;
  return {
    connect({ bounds }) {
      const versions = new LRUCache<string, Version>({
        max: MAX_FILES,
        maxSize: bounds.recordBytes,
        sizeCalculation: ({ bytes }) => bytes.length || 1,
      });
      return {
        async open(path, options, rules, scan) {
          if (!path.endsWith(extension)) return undefined;
          const listName = typeof records === 'function' ? records(path) : records;
          const journal = new DocumentJournal(path, { ...options, listName, versions });
          // A listing opens each file once, and needs only its ends.
          if (!options.once) await journal.load(scan);
          return new DocumentSummary(journal, rules, layout);
        },
        close: () => versions.clear(),
      };
    },
  };
}
