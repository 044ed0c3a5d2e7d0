import { changesOf } from '../clip/changes.ts';
import { clipText, jsonBytes, PATH_BYTES } from '../clip/text.ts';
import { defined } from '../encoding/json.ts';
import type { FileChange } from '../model/entry.ts';
import type { Turn } from '../model/page.ts';
import type { DraftCall } from '../provider/draft.ts';

type ChangedFile = NonNullable<Turn['files']>[number];

/** Sums what a turn's calls changed, file by file. It is given the calls newest first. */
export class TurnFiles {
  /** Set once a file has been left out for lack of room. */
  isCut = false;
  /** By the path that each file had before the oldest change so far, in the order of those changes. */
  readonly #files = new Map<string, ChangedFile>();
  #room: number;

  constructor(bytes: number) {
    this.#room = bytes;
  }

  add(call: DraftCall): void {
    // `unknown` is how a call ends in a store that keeps no outcomes.
    if (call.status !== 'ok' && call.status !== 'unknown') return;
    for (const change of changesOf(call)?.toReversed() ?? []) {
      const laterPath = change.to ?? change.path;
      const later = this.#files.get(laterPath);
      const file = combine(change, later);
      const growth = jsonBytes(file) - (later ? jsonBytes(later) : -1);
      if (growth > this.#room) {
        this.isCut = true;
        continue;
      }
      this.#room -= growth;
      this.#files.delete(laterPath);
      this.#files.set(change.path, file);
    }
  }

  /** The files, in the order in which they were first changed. */
  list(): ChangedFile[] | undefined {
    return this.#files.size > 0 ? [...this.#files.values()].reverse() : undefined;
  }
}

/** A change, and what was done to the same file afterwards, as one. */
function combine(change: FileChange, later: ChangedFile | undefined): ChangedFile {
  const sum = (field: 'added' | 'removed') =>
    change[field] === undefined ? later?.[field] : change[field] + (later?.[field] ?? 0);
  const counts = { added: sum('added'), removed: sum('removed') };
  const first = clipText(change.path, PATH_BYTES);
  const last = clipText(later?.to ?? change.to ?? change.path, PATH_BYTES);

  if ((later ?? change).op === 'delete') return defined({ path: first, op: 'delete', ...counts });
  if (change.op === 'add') return defined({ path: last, op: 'add', ...counts });
  return defined(
    first === last ? { path: first, op: 'update', ...counts } : { path: first, op: 'move', to: last, ...counts },
  );
}
