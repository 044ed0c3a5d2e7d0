import type { Stats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LRUCache } from 'lru-cache';
import { digest } from '../../encoding/digest.ts';
import { isTooDense, parseJson } from '../../encoding/json.ts';
import { isUnchanged, readRange, statOf } from '../../files/confined.ts';
import { isSameFile } from '../../files/identity.ts';
import { StatSnapshot } from '../../files/stat-snapshot.ts';
import { isFreshlyWritten, mayBeSaving } from '../../files/time-step.ts';
import { HistoryError, quote } from '../../model/errors.ts';
import type { Scan } from '../../provider/scan.ts';
import { allSuspect, type Change, type Position, type Sieve, type Sifted } from '../../provider/transcript.ts';
import type { AnyJournal, Located, Range } from '../jsonl/any-journal.ts';
import { misencoding } from '../jsonl/encoding.ts';
import type { JournalOptions } from '../jsonl/journal.ts';
import { type Document, splitDocument } from './document.ts';
import { OPEN_OBJECT, type Span } from './syntax.ts';

/** With no earlier version to show, a read waits this long, each time, for a save to end. */
const WAITS_MS = [5, 15, 40];
/** How many of the bytes before a position go into its seal. */
const SEAL_BYTES = 256;

/** What a file held at one time. */
export interface Version {
  stats: Stats;
  bytes: Buffer;
  document: Document;
  /** Whether it was read so long after its last write that any later one shows in the file's status. */
  isSettled?: boolean;
}

/** What a `DocumentJournal` needs to know. */
export interface DocumentOptions<R> extends JournalOptions<R> {
  /** The field that holds the records. Undefined if the document is itself their array. */
  listName: string | undefined;
  /** The files that the reader has opened lately, by path. A whole version is never replaced by one that is cut short. */
  versions: LRUCache<string, Version>;
}

/**
 * The records of a JSON document that its agent writes again in full at each change. It holds the bytes of one version,
 * so a save cannot disturb a walk. While the file is cut short, it keeps the last whole version.
 */
export class DocumentJournal<R> implements AnyJournal<R> {
  readonly readsWhole = true;
  readonly path: string;
  readonly options: DocumentOptions<R>;
  #stats: Stats;
  #version?: Version;
  /** Whether the file was cut short when it was last read. */
  #isCut = false;
  #watched = new StatSnapshot();

  /** This reads nothing. Until `load` is called, or records are asked for, the journal is empty. */
  constructor(path: string, options: DocumentOptions<R>) {
    this.path = path;
    this.options = options;
    this.#stats = options.files.inspect(path);
  }

  /** The file's status when it was last read. */
  get stats(): Stats {
    return this.#stats;
  }

  /** The version that the records come from, once it is loaded. */
  get version(): Version | undefined {
    return this.#version;
  }

  /** Where the last record ends. Offsets count from the start of the list. */
  get size(): number {
    return this.#version?.document.records.at(-1)?.end ?? 0;
  }

  /** Whether the file is cut short before its first record ends. */
  isUnwritten(): boolean {
    return this.#version?.document.state === 'cut' && this.size === 0;
  }

  /**
   * Reads the file. If that is cut short and no whole version is known, it is `busy` while a save may be in progress.
   * After that, its whole records are all that there is.
   */
  async load(scan: Scan): Promise<Version> {
    const { versions } = this.options;
    // A file that was found cut short before has been waited for already.
    const waits = versions.has(this.path) ? [] : [...WAITS_MS];
    for (;;) {
      const read = await this.#read(scan);
      this.#isCut = !isWhole(read);
      const whole = [read, versions.get(this.path), this.#version].find(
        (version) => version && isWhole(version) && isSameFile(version.stats, this.#stats),
      );
      const version = whole ?? read;
      if (version) versions.set(this.path, version);
      if (version && (whole || !this.#isSaving())) {
        this.#version = version;
        return version;
      }
      const wait = waits.shift();
      if (wait === undefined) {
        throw new HistoryError('busy', `${quote(this.path)} is cut short, as it is while being saved. Try again.`);
      }
      await sleep(wait);
      await scan.pause();
    }
  }

  /** Catches up with the file. While it is unchanged, this is one `stat`. */
  refresh(scan: Scan): Promise<Change | undefined> | undefined {
    if (!this.#watched.hasChanged()) return undefined;
    const before = this.#version;
    return this.load(scan).then(
      (after) => before && changeBetween(before, after),
      (error: unknown) => {
        this.#watched.invalidate();
        throw error;
      },
    );
  }

  /** A digest of a position and of the bytes before it. It outlives any save that leaves the earlier records alone. */
  seal({ at, state }: Position): string {
    if (!Number.isSafeInteger(at) || at < 0 || at > this.size) return 'outside';
    const before = this.#version?.document.list?.toString('latin1', Math.max(0, at - SEAL_BYTES), at);
    return digest(`${at} ${JSON.stringify(state)} ${before}`);
  }

  /** Tests the raw text of the records below an offset, newest first, and stops at the first that may match. */
  async sift(scan: Scan, sieve: Sieve, below: number): Promise<Sifted> {
    const { list, records } = (this.#version ?? (await this.load(scan))).document;
    if (!list) return allSuspect(below);
    for (const { start, end } of records.filter(({ start }) => start < below).reverse()) {
      await scan.pause();
      scan.bytes += end - start;
      if (sieve(list.subarray(start, end))) return { clear: Math.min(end, below), suspect: start };
    }
    return { clear: 0 };
  }

  /** The records of a range, newest first. With `containing`, only those that hold that text are parsed. */
  backward(scan: Scan, range: Range = {}, containing?: string): AsyncGenerator<Located<R>> {
    return this.#records(scan, range, true, containing);
  }

  /** The records of a range, oldest first. */
  forward(scan: Scan, range: Range = {}): AsyncGenerator<Located<R>> {
    return this.#records(scan, range, false);
  }

  async *#records(scan: Scan, { start = 0, end = Infinity }: Range, isBackward: boolean, containing?: string) {
    const { document } = this.#version ?? (await this.load(scan));
    if (this.#isCut && end >= this.size && !this.#isSaving() && this.#stats.size > 0) scan.note('damaged_record');
    const spans = document.records.filter((span) => span.start >= start && span.end <= end);
    for (const span of isBackward ? spans.reverse() : spans) {
      await scan.pause();
      scan.bytes += span.end - span.start;
      if (containing && !bytesOf(document, span).includes(containing)) continue;
      const record = decodeRecord(document, span, this.options.decode, scan);
      if (record !== undefined) yield { record, ...span };
    }
  }

  #isSaving(): boolean {
    return mayBeSaving(this.#stats);
  }

  /** What the file holds now, or undefined if it changed while it was read. */
  async #read(scan: Scan): Promise<Version | undefined> {
    const { path } = this;
    const { files, recordBytes, listName, versions } = this.options;
    this.#watched = new StatSnapshot({ waitsForTimeStep: true });
    this.#watched.add(path);
    const stats = files.inspect(path);
    this.#stats = stats;
    if (stats.size > recordBytes) {
      throw new HistoryError(
        'too_large',
        `${quote(path)} is one JSON document of more than ${recordBytes} bytes. Raise bounds.recordBytes.`,
      );
    }
    const last = versions.get(path);
    if (last?.isSettled && isUnchanged(last.stats, stats)) return last;
    const isSettled = !isFreshlyWritten(stats);
    const bytes = readUnlessChanging(path, stats, 0, stats.size);
    if (!bytes) return undefined;
    const known = [this.#version, versions.get(path)].find((version) => version?.bytes.equals(bytes));
    if (known) return { ...known, stats, isSettled };
    const document = await splitDocument(path, bytes, listName, scan);
    checkShape(this, document);
    return { stats, bytes, document, isSettled };
  }
}

const isWhole = (version: Version | undefined): boolean => version?.document.state === 'whole';

/** Some bytes of a file, or undefined if it has been written to since its status was taken. */
export function readUnlessChanging(path: string, stats: Stats, start: number, end: number): Buffer | undefined {
  try {
    const bytes = readRange(path, stats, start, end);
    return isUnchanged(stats, statOf(path)) ? bytes : undefined;
  } catch (error) {
    if (error instanceof HistoryError && error.code === 'busy') return undefined;
    throw error;
  }
}

/** Throws `unsupported_format` if a document is not of the shape that its format gives. */
export function checkShape<R>(journal: DocumentJournal<R>, { state, list }: Document): void {
  if (state === 'cut' || list) return;
  const { listName } = journal.options;
  const shape = listName === undefined ? 'a JSON array' : `a JSON object with the array ${quote(listName)}`;
  const reason = misencoding(journal) ?? "it may be another agent's file, or from a newer release.";
  throw new HistoryError('unsupported_format', `${quote(journal.path)} is not ${shape}: ${reason}`);
}

/** Parses and decodes one record. Damage costs only that record, and is noted on the scan. */
export function decodeRecord<R>(
  document: Document,
  span: Span,
  decode: JournalOptions<R>['decode'],
  scan: Scan,
): R | undefined {
  const bytes = bytesOf(document, span);
  const text = bytes.toString();
  const value = bytes[0] === OPEN_OBJECT ? parseJson(text) : undefined;
  if (value) return decode(value, scan);
  scan.note(isTooDense(text) ? 'oversized_record' : 'damaged_record');
  return undefined;
}

const bytesOf = ({ list = Buffer.alloc(0) }: Document, { start, end }: Span): Buffer => list.subarray(start, end);

/** Compares two versions record by record, so that a save which only adds records counts as an append. */
function changeBetween(before: Version, after: Version): Change | undefined {
  const [old, now] = [before.document, after.document];
  if (old === now && before.stats.mtimeMs === after.stats.mtimeMs) return undefined;
  const edited = old.records.find((span, index) => {
    const { start, end } = now.records[index] ?? {};
    return start !== span.start || end !== span.end || !bytesOf(old, span).equals(bytesOf(now, span));
  });
  return edited ? { type: 'edited', at: edited.start } : { type: 'appended' };
}
