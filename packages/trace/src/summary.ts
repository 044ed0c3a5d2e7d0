// What follows a position depends only on the records below it. So a summary of a branch is brought up to date as the feed is:
// by walking back to a position that has been passed before. An undo needs no rule, since that walk passes by what was undone.
import type { Diagnostic, Session } from '@turntail/core';
import type { OpenSession } from '@turntail/core/internal';
import { isEntry, type Position } from '@turntail/core/provider';
import { isFull, runBelow, type Stretch, type Summarizer, stretchMaker } from './stretches.ts';

/** A session's whole branch as one part. All of it is the caller's own. */
export interface Summarized<Part> {
  session: Session;
  whole: Part;
  diagnostics: Diagnostic[];
}

/** Makes the summarizer of a session. It may depend on the session's directory, and on nothing else of it. */
export type SummarizerFor<Part> = (session: Session) => Summarizer<Part>;

const keyOf = ({ at, state }: Position): string => JSON.stringify([at, state]);

/** The summary of one open session. Calls of its methods must not overlap. */
export class BranchSummary<Part> {
  readonly #open: OpenSession;
  readonly #summarizerFor: SummarizerFor<Part>;
  /** Oldest first. */
  #stretches: Stretch[] = [];
  #diagnostics: Diagnostic[] = [];
  #session?: Session;
  #hasChanged = false;

  constructor(open: OpenSession, summarizerFor: SummarizerFor<Part>) {
    this.#open = open;
    this.#summarizerFor = summarizerFor;
  }

  /** The characters of JSON that it holds. */
  get size(): number {
    return this.#stretches.reduce((sum, { json }) => sum + json.length, 0);
  }

  /** Checks the store, and drops the stretches that may have changed. It takes no signal, since a change is reported only once. */
  async refresh(): Promise<void> {
    const change = await this.#open.refresh();
    if (!change) return;
    this.#hasChanged = true;
    if (change.type === 'appended') return;
    const isIntact = ({ top }: Stretch) => change.type === 'edited' && top !== undefined && top.at <= change.at;
    this.#stretches.length = this.#stretches.findLastIndex(isIntact) + 1;
  }

  /** The branch as of the last refresh. A read that fails or is aborted loses none of the earlier work. */
  async read(signal?: AbortSignal): Promise<Summarized<Part>> {
    const session = (this.#hasChanged ? undefined : this.#session) ?? (await this.#catchUp(signal));
    const whole = this.#summarizerFor(session).join(this.#stretches.map(({ json }) => JSON.parse(json)));
    return { whole, ...structuredClone({ session, diagnostics: this.#diagnostics }) };
  }

  async #catchUp(signal?: AbortSignal): Promise<Session> {
    const session = await this.#open.describe({ signal });
    if (session.cwd !== this.#session?.cwd) this.#stretches = [];
    await this.#readNewest(this.#summarizerFor(session), signal);
    this.#session = session;
    this.#hasChanged = false;
    return session;
  }

  /** Replaces all that lies above the first known position that a walk meets. */
  async #readNewest(summarizer: Summarizer<Part>, signal?: AbortSignal): Promise<void> {
    const known = this.#stretches;
    const places = new Map(known.map(({ top }, index) => [top && keyOf(top), index]));
    const fresh = stretchMaker(summarizer);
    const walk = this.#open.walk({ signal });
    let run = runBelow<Part>();
    let bytes = 0;

    function endRun(next?: Position): void {
      run.bytes = walk.bytes - bytes;
      bytes = walk.bytes;
      fresh.add(run);
      run = runBelow(next);
    }

    for await (const step of walk) {
      if (isEntry(step)) {
        if (isFull(run)) endRun();
        run.parts.push(await summarizer.ofEntry(step));
        run.entries++;
        continue;
      }
      // A walk reads ahead, so it cannot tell on which side of a position a skipped record lies. Only positions that it
      // reaches with nothing skipped are used, and so the diagnostics of an earlier walk all lie below them.
      if (walk.diagnostics.length > 0) continue;
      endRun(step);
      const place = places.get(keyOf(step)) ?? -1;
      const joined = known[place];
      if (!joined) continue;
      fresh.add({ ...run, entries: joined.entries, bytes: joined.bytes, parts: [JSON.parse(joined.json)] });
      this.#stretches = known.slice(0, place).concat(fresh.finish());
      return;
    }
    endRun();
    this.#stretches = fresh.finish();
    this.#diagnostics = walk.diagnostics;
  }
}
