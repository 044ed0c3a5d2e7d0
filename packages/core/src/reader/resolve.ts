import { inDirectory } from '../files/directory.ts';
import { HistoryError, quote } from '../model/errors.ts';
import type { SessionRef } from '../model/session.ts';
import type { Provider, Settings } from '../provider/contract.ts';
import { createScan, type Scan } from '../provider/scan.ts';
import type { Store } from '../provider/store.ts';
import type { Transcript } from '../provider/transcript.ts';
import { checkRef } from './arguments.ts';
import type { Catalog } from './catalog.ts';

/** Finds the session that a reference names, or says why there is none. */
export async function resolveRef(
  { provider, settings, store, catalog }: { provider: Provider; settings: Settings; store: Store; catalog: Catalog },
  ref: SessionRef,
  signal?: AbortSignal,
  observe?: Scan['observe'],
): Promise<Transcript> {
  const target = checkRef(ref);
  const scan = createScan(signal, { observe });
  await scan.pause();
  const listed = await catalog.openListed(ref, scan);
  if (listed) return listed;

  // A folder that could not be looked in explains a miss better than the miss does.
  const missing = (what: string) => scan.problems[0] ?? notFound(provider, settings, what);

  if ('path' in target) {
    const transcript = await store.open(target, scan);
    if (transcript) return transcript;
    throw new HistoryError('not_found', `No ${provider.name} transcript at ${quote(target.path)}. Check the path.`);
  }

  const id =
    'id' in target
      ? target.id
      : await (store.current ? store.current(target.cwd, scan) : catalog.currentIn(target.cwd, scan));
  if (id === undefined) throw missing(`for the directory ${quote(target.cwd)}`);
  const transcript = await store.open({ id, cwd: target.cwd }, scan);
  if (!transcript) throw missing(quote(id));

  if ('id' in target && target.cwd !== undefined) {
    const { cwd } = await transcript.describe(scan);
    // Some agents record no directory, and that contradicts nothing.
    if (cwd !== undefined && !inDirectory(cwd, target.cwd)) {
      throw new HistoryError(
        'not_found',
        `${provider.name} session ${quote(id)} does not belong to ${quote(target.cwd)}. Leave cwd out to read it anyway.`,
      );
    }
  }
  return transcript;
}

function notFound({ name, variable }: Provider, { roots, home }: Settings, what: string): HistoryError {
  const places = roots.map((root) =>
    /^[\\/]/.test(root.slice(home.length)) && root.startsWith(home) ? `~${root.slice(home.length)}` : root,
  );
  const remedy = variable ? `set ${variable} or pass roots` : 'pass roots';
  return new HistoryError(
    'not_found',
    `No ${name} session ${what} under ${places.join(' or ') || 'any root'}. If the store is elsewhere, ${remedy}.`,
  );
}
