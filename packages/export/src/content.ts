import type { Diagnostic, EntriesOptions, Entry, Reader, SessionRef } from '@turntail/core';

/** One pass over a session's entries, oldest first. */
export interface Content extends AsyncIterable<Entry> {
  /** What had to be skipped, if anything. It is known from the first entry on. */
  diagnostics?: Diagnostic[];
}

/** Reads a session for a writer, and calls `onEntry` before each entry. */
export function contentOf(reader: Reader, ref: SessionRef, options: EntriesOptions, onEntry: () => void): Content {
  const content: Content = {
    async *[Symbol.asyncIterator]() {
      for await (const entry of reader.entries(ref, { ...options, onDiagnostics })) {
        onEntry();
        yield entry;
      }
    },
  };
  function onDiagnostics(diagnostics: Diagnostic[]): void {
    content.diagnostics = diagnostics;
    options.onDiagnostics?.(diagnostics);
  }
  return content;
}
