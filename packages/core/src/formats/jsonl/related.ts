// For formats whose entries depend on more than the session's own file: on a note beside it, or on its subagents' files.
import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../encoding/digest.ts';
import { mayExist } from '../../files/confined.ts';
import { StatSnapshot } from '../../files/stat-snapshot.ts';
import { HistoryError } from '../../model/errors.ts';
import { quietScan, type Scan } from '../../provider/scan.ts';
import type { Related, RelatedFacts } from './provider.ts';
import { openFile, type Resolved } from './session-file.ts';

/** What a format's `related` last gave, and the files that it read for that. */
export class RelatedFiles<R, F> {
  #found: RelatedFacts<F> = { facts: {} };
  #watched = new StatSnapshot();
  #seal = '';
  #paths: string[] = [];

  /** The files that were read or looked for. A session's revision takes them in, as it does its own file. */
  get paths(): readonly string[] {
    return this.#paths;
  }

  /** Part of every position's seal, since the entries below a position depend on these files too. */
  get seal(): string {
    return this.#seal;
  }

  /** Whether some entries lie in another file. */
  get hasEarlierFile(): boolean {
    return this.#found.earlierFile !== undefined;
  }

  /** Whether any of the files has been written to. */
  hasChanged(): boolean {
    return this.#watched.hasChanged();
  }

  /** Asks the format again, and says whether its answer differs. */
  async update({ access, sidecars }: Resolved<R, F>, scan: Scan): Promise<boolean> {
    const watched = new StatSnapshot({ waitsForTimeStep: true });
    const quiet = quietScan(scan);
    const paths: string[] = [];

    function folders(folder: string) {
      watched.add(folder);
      return sidecars.folders(folder);
    }

    async function factsOf(path: string): Promise<Partial<F> | undefined> {
      watched.add(path);
      paths.push(path);
      if (!mayExist(path)) return undefined;
      try {
        const summary = await openFile({ ...access, once: true }, path, quiet);
        await summary.update(quiet);
        return summary.facts;
      } catch (error) {
        // A session can be read even if a file beside it cannot.
        if (error instanceof HistoryError) return undefined;
        throw error;
      }
    }

    const before = this.#found;
    this.#found = (await access.format.related?.({ sidecars: { ...sidecars, folders }, factsOf })) ?? before;
    this.#watched = watched;
    this.#paths = paths.concat(this.#found.earlierFile ?? []);
    this.#seal = digest(JSON.stringify(this.#found.facts));
    return !isDeepStrictEqual(before, this.#found);
  }

  /** What the format's `parts` is given. */
  forParts({ access }: Resolved<R, F>, scan: Scan): Related<R, F> {
    const { facts, earlierFile } = this.#found;
    const earlier = async () => (earlierFile ? (await openFile(access, earlierFile, scan)).journal : undefined);
    return { facts, earlier };
  }
}
