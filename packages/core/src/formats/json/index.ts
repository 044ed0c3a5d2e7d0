// The entry point for readers of JSON documents. It repeats the types that such a reader shares with one of JSON lines.

export type { AnyJournal, Located } from '../jsonl/any-journal.ts';
export type { Candidate, Folders, Lookup, Query, Sidecars, Summary } from '../jsonl/provider.ts';
export { defineJsonReader, type JsonFormat } from './define-json-reader.ts';
export { type DocumentLayout, type JsonStorageOptions, jsonDocuments } from './storage.ts';
