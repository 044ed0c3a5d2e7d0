// From a path to the session that it holds.
import type { Stats } from 'node:fs';
import { dirname, parse } from 'node:path';
import { statOf } from '../../files/confined.ts';
import type { FileMemo } from '../../files/file-memo.ts';
import { SideFiles } from '../../files/side-files.ts';
import { StatSnapshot } from '../../files/stat-snapshot.ts';
import { HistoryError } from '../../model/errors.ts';
import type { Settings } from '../../provider/contract.ts';
import type { Scan } from '../../provider/scan.ts';
import type { Change } from '../../provider/transcript.ts';
import type { AnyJournal } from './any-journal.ts';
import { FileSummary, type FileSummaryRules } from './file-summary.ts';
import type { FullSearch } from './full-search.ts';
import { Journal, type JournalOptions } from './journal.ts';
import type { ListedFacts } from './listed-facts.ts';
import type { Candidate, Format, Launch, Sidecars } from './provider.ts';
import type { OpenStorage, SummarizedJournal } from './storage.ts';
import type { RawOptions } from './stored-records.ts';

const NO_FACTS: FileSummaryRules<unknown, unknown> = { add() {}, enough: () => true };

/** How one reader opens a format's files. */
export interface Access<R, F> extends Pick<JournalOptions<R>, 'files' | 'once'> {
  format: Format<R, F>;
  settings: Settings;
  storage?: OpenStorage<F>;
  fullSearch?: FullSearch<R, F>;
  /** The time of each file's last conversation record. */
  times: FileMemo<number | undefined>;
  /** What earlier listings have read. Set only for a file that is looked at once. */
  listed?: ListedFacts<F>;
  /** Set for the sessions of one listing. */
  shared?: Sidecars['shared'];
}

/** The file that holds a conversation. Its header and facts are kept up to date with its journal. */
export class SessionFile<R, F> {
  readonly #format: Format<R, F>;
  readonly #fullSearch?: FullSearch<R, F>;
  readonly #listed?: ListedFacts<F>;
  readonly #summary: SummarizedJournal<R, F>;
  #hasHeader = false;
  /** The change that the facts do not reflect yet. */
  #unread?: Change;

  constructor({ format, fullSearch, listed }: Access<R, F>, summary: SummarizedJournal<R, F>, hasFacts: boolean) {
    this.#format = format;
    this.#fullSearch = fullSearch;
    this.#listed = listed;
    this.#summary = summary;
    this.#unread = hasFacts ? undefined : { type: 'rewritten' };
  }

  get journal(): AnyJournal<R> {
    return this.#summary.journal;
  }

  /** Takes note of a change to the journal. Unless that is an append, the header is checked again. */
  async update(scan: Scan, change: Change): Promise<void> {
    const isAppended = change.type === 'appended';
    // An append does not replace an unread rewrite. The copy tells a read in progress that it is out of date.
    this.#unread = isAppended && this.#unread ? { ...this.#unread } : change;
    if (!isAppended || !this.#hasHeader) await this.checkHeader(scan);
  }

  /** Throws if the header shows a format that we cannot read. */
  async checkHeader(scan: Scan): Promise<void> {
    this.#hasHeader = (await this.#format.checkHeader?.(this.journal, scan)) ?? true;
  }

  /** The facts, read now if the journal has changed since they last were. */
  async facts(scan: Scan): Promise<Partial<F>> {
    const change = this.#unread;
    if (change) await this.#summary.update(scan, change);
    if (this.#unread === change) this.#unread = undefined;
    return this.#summary.facts;
  }

  /** The facts of the file's two ends, with whatever else its directory depends on. */
  async factsWithDirectory(scan: Scan): Promise<Partial<F>> {
    const facts = { ...(await this.facts(scan)) };
    const summary = this.#summary;
    if (summary instanceof FileSummary) await this.#format.summary?.resolveDirectory?.(facts, summary.journal, scan);
    return facts;
  }

  /** The facts, with those that only a search of the whole file finds. */
  async allFacts(scan: Scan): Promise<Partial<F>> {
    const facts = await this.facts(scan);
    const summary = this.#summary;
    const fullSearch = this.#fullSearch;
    if (!fullSearch || !(summary instanceof FileSummary)) return facts;
    const search = () => fullSearch(summary, scan);
    return this.#listed?.all.get(summary.journal.path, summary.journal.stats, search) ?? search();
  }
}

/** A session's files. */
export interface Resolved<R, F> {
  id: string;
  /** The id of the file that holds the conversation now. */
  resumeId: string;
  current: SessionFile<R, F>;
  /** The files that it was continued from, oldest first. */
  earlierFiles: string[];
  access: Access<R, F>;
  /** What `locate` said of it. */
  candidate: Candidate;
  sidecars: Sidecars;
  /** Knows which of the files that `sidecars` has read were damaged. */
  sideFiles: SideFiles;
  /** The session's other files: its sidecars, and those that it was continued from or may be continued in. */
  otherFiles: string[];
  /** Those, and any folder in which a newer file may appear, as they were before they were read. */
  others: StatSnapshot;
  /** Kept once it has been found. */
  launch?: Launch;
}

/** The id that a file goes by in its store. */
export const idOf = <R, F>(format: Format<R, F>, path: string): string => format.identify(path).id ?? parse(path).name;

/** Opens a file, and finds the others that belong to the same session. */
export async function resolveFile<R, F>(
  access: Access<R, F>,
  candidate: Candidate,
  scan: Scan,
): Promise<Resolved<R, F>> {
  const { format, settings, files, once } = access;
  const folders = (folder: string) => files.list(folder, scan);
  const others = new StatSnapshot();
  const otherFiles = once ? [] : [...(format.sidecars?.(candidate.path, settings.roots) ?? [])];
  for (const path of otherFiles) others.add(path);
  if (format.newestFile && !once) others.add(dirname(candidate.path));

  const start = await openFile(access, (!once && format.newestFile?.(candidate.path, folders)) || candidate.path, scan);
  const chain = format.continuation && start instanceof FileSummary ? await chainOf(access, start, scan) : undefined;
  for (const [path, stats] of chain?.others ?? []) {
    otherFiles.push(path);
    others.set(path, stats);
  }

  // Following a chain has read the facts already.
  const current = new SessionFile(access, chain?.last ?? start, chain !== undefined);
  await current.checkHeader(scan);
  const { path } = current.journal;
  const id = candidate.id ?? idOf(format, (chain?.first ?? start).journal.path);
  const sideFiles = new SideFiles(files);
  const sidecars = { path, roots: settings.roots, folders, files, ...sidecarMethods(sideFiles, access.shared) };
  const earlierFiles = chain?.earlier ?? [];
  const resumeId = chain ? idOf(format, path) : id;
  return { id, resumeId, current, earlierFiles, access, candidate, sidecars, sideFiles, otherFiles, others };
}

/** The members of `Sidecars` that read side files, and note in `sideFiles` which could not be read. */
function sidecarMethods(
  sideFiles: SideFiles,
  shared: Sidecars['shared'] = (_, read) => read(),
): Pick<Sidecars, 'read' | 'readJson' | 'shared'> {
  return {
    read: (path, decode, options) => sideFiles.read(path, decode, options),
    readJson: (path, maxBytes) => sideFiles.read(path, (value) => value, { maxBytes }),
    shared(path, read) {
      // The file is read for one session, and its error is that of every session that needs it.
      const { value, error } = shared(path, () => ({ value: read(), error: sideFiles.errors.get(path) }));
      if (error) sideFiles.errors.set(path, error);
      else sideFiles.errors.delete(path);
      return value;
    },
  };
}

function journalOptions<R, F>({ format, settings, files, once }: Access<R, F>, path: string): JournalOptions<R> {
  const { plainText, overwritesLastLine, skim } = format;
  return {
    files,
    once,
    recordBytes: settings.bounds.recordBytes,
    decode(value, scan) {
      scan.observe?.(format.label?.(value) ?? value);
      return format.decode(value, scan);
    },
    decodeText: plainText && path.endsWith(plainText.extension) ? plainText.decode : undefined,
    overwritesLastLine,
    skim,
  };
}

const rulesOf = <R, F>({ summary }: Format<R, F>): FileSummaryRules<R, F> => summary ?? NO_FACTS;

const openPlain = <R, F>(access: Access<R, F>, path: string): FileSummary<R, F> =>
  new FileSummary(new Journal(path, journalOptions(access, path)), rulesOf(access.format), access.listed?.ends);

/** Opens a file of the store, without reading its facts. */
export async function openFile<R, F>(access: Access<R, F>, path: string, scan: Scan): Promise<SummarizedJournal<R, F>> {
  const stored = await access.storage?.open(path, journalOptions(access, path), rulesOf(access.format), scan);
  return stored ?? openPlain(access, path);
}

/** Opens a file of the store for its objects as they are stored. */
export async function openStored<R, F>(
  { files, settings, storage }: Access<R, F>,
  path: string,
  raw: RawOptions,
  scan: Scan,
): Promise<AnyJournal<object>> {
  const options = { files, recordBytes: settings.bounds.recordBytes, ...raw };
  const stored = await storage?.open(path, options, { add() {}, enough: () => true }, scan);
  return stored?.journal ?? new Journal(path, options);
}

/** The first and last file of a continued conversation, and the statuses of those whose change can alter the chain. */
async function chainOf<R, F>(access: Access<R, F>, start: FileSummary<R, F>, scan: Scan) {
  const seen = new Map<string, Stats | undefined>([[start.journal.path, start.journal.stats]]);
  // A neighbour that cannot be read is no part of this conversation.
  async function open(path: string): Promise<FileSummary<R, F> | undefined> {
    seen.set(path, statOf(path));
    try {
      return await openPlain(access, path).update(scan);
    } catch (error) {
      if (error instanceof HistoryError && error.code !== 'busy') return undefined;
      throw error;
    }
  }

  const tools = { open, files: access.files, scan };
  const { segments = [], awaited } =
    (await access.format.continuation?.segments(await start.update(scan), tools)) ?? {};
  const earlier = segments.slice(0, -1).map(({ journal }) => journal.path);
  const paths = awaited ? [...earlier, awaited] : earlier;
  const others = paths.map((path) => [path, seen.get(path)] as const);
  return { first: segments[0] ?? start, last: segments.at(-1) ?? start, earlier, others };
}
