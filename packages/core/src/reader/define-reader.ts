import { checkRedact } from '../clip/redact.ts';
import { expandHome } from '../files/directory.ts';
import { cardsOf } from '../latest/cards.ts';
import { resolveBounds } from '../model/bounds.ts';
import { HistoryError, retryWhenBusy } from '../model/errors.ts';
import type { ReaderOptions } from '../model/options.ts';
import type { Provider, Settings } from '../provider/contract.ts';
import type { Scan } from '../provider/scan.ts';
import { accountsOf } from '../walk/accounts.ts';
import { planFinder } from '../walk/current-plan.ts';
import { openSession, type ReaderContext } from '../walk/open-session.ts';
import { Routes } from '../walk/routes.ts';
import type { Source } from '../walk/source.ts';
import { checkName } from './arguments.ts';
import { Catalog } from './catalog.ts';
import { readEntries } from './entries.ts';
import { readImage } from './image.ts';
import { listSessions } from './listing.ts';
import { readPage } from './page.ts';
import type { Reader } from './reader.ts';
import { resolveRef } from './resolve.ts';
import { holdsConversation } from './superseded.ts';
import { TextReader } from './text.ts';

/** Turns what is particular to one agent's store into a factory of whole readers. */
export function defineReader(provider: Provider): (options?: ReaderOptions) => Reader {
  return (options = {}) => {
    const rootProblems: HistoryError[] = [];
    const settings = resolveSettings(provider, options, (problem) => rootProblems.push(problem));
    const withRootProblems = (scan: Scan): Scan => {
      for (const problem of rootProblems) scan.report(problem);
      return scan;
    };
    const { bounds, roots } = settings;
    const store = provider.connect(settings);
    const context: ReaderContext = {
      provider,
      bounds,
      images: options.images === true,
      redact: options.redact === undefined ? undefined : checkRedact(options.redact),
      findPlan: provider.planMarkers && planFinder(provider.planMarkers, bounds.planBytes),
      routes: new Routes(),
    };
    const catalog = new Catalog(provider.id, store, context.redact);
    const source: Source = {
      protocol: 1,
      provider: provider.id,
      name: provider.name,
      aliases: provider.aliases ?? [],
      roots,
      bounds,
      showsImages: context.images,
      isRedacted: context.redact !== undefined,
      supersedes: provider.supersedes
        ? { provider: provider.supersedes, holds: (...args) => holdsConversation(store, ...args) }
        : undefined,
      keepsNoCounts: provider.keepsNoCounts,
      accounts: (scan) => accountsOf(provider.id, store, withRootProblems(scan), context.redact),
      list: (query, scan, ...place) => catalog.list(query, withRootProblems(scan), ...place),
      files: (query, scan) => catalog.files(query, scan),
      processes: async (scan) => store.processes?.(scan),
      track: async (scan) => store.track?.(scan),
      open: async (ref, { signal, observe } = {}) =>
        openSession(context, await resolveRef({ provider, settings, store, catalog }, ref, signal, observe)),
    };
    return readerOf(source, () => {
      catalog.clear();
      store.close?.();
    });
  };
}

/** The reader of a source. A wrapper changes the source, and gets every method from here. */
export function readerOf(source: Source, close: () => void): Reader {
  const texts = new TextReader(source);
  return {
    provider: source.provider,
    source,
    sessions: (listing) => listSessions([source], source.bounds.cursorTtlMs, listing),
    session: (ref, call) =>
      retryWhenBusy(async () => {
        const session = await source.open(ref, call);
        return call?.latest ? cardsOf(source).describe(session, call.signal) : session.describe(call);
      }),
    page: (ref, call) => retryWhenBusy(() => readPage(source, ref, call)),
    entries: (ref, call) => readEntries(source, ref, call),
    text: (ref, call) => retryWhenBusy(() => texts.read(ref, call)),
    image: (ref, call) => retryWhenBusy(() => readImage(source, ref, call)),
    locate: (ref, call) =>
      retryWhenBusy(async () => {
        const session = await source.open(ref, call);
        return session.locate?.(call) ?? { paths: [...session.paths] };
      }),
    close() {
      texts.clear();
      cardsOf(source).clear();
      close();
    },
  };
}

function resolveSettings(provider: Provider, options: ReaderOptions, report: Scan['report']): Settings {
  // Loaded on use, so that a browser can import this entry point for its pure functions.
  const { homedir } = process.getBuiltinModule('node:os');
  const { resolve } = process.getBuiltinModule('node:path');
  if (options.roots !== undefined && !Array.isArray(options.roots)) {
    throw new HistoryError('invalid_argument', 'roots must be an array of paths.');
  }

  const home = resolve(options.home === undefined ? homedir() : checkName('home', options.home));
  const env = options.env ?? (options.home === undefined ? process.env : {});
  const absolute = (root: string) => resolve(expandHome(checkName('A root', root), home));
  const roots = [...new Set((options.roots ?? provider.roots({ home, env }, report)).map(absolute))];
  const confinedTo = roots.flatMap((root) => [root, ...(provider.topFolders ?? []).map((name) => resolve(root, name))]);
  return { home, env, roots, confinedTo, bounds: resolveBounds(options.bounds), reasoning: options.reasoning === true };
}
