import type { Bounds } from '../model/bounds.ts';
import { isEntry, isSamePosition, type Position } from '../provider/transcript.ts';
import type { OpenSession } from '../walk/source.ts';
import { isComplete, joinTails, type Tail, tailOf } from './tail.ts';

/** A position inside the newest turn, with what the entries below it say. A later look at the same turn stops there. */
export interface TailMark {
  position: Position;
  /** See `OpenSession.prove`. */
  proof: string;
  /** The position below the entries that were read. */
  floor?: number;
  below: Tail;
}

/**
 * Reads back from a session's end until its card is complete, or `latestBytes` have been read. The newest entry that tells
 * what the agent is doing is looked for as far as a page would.
 */
export async function readTail(
  session: OpenSession,
  bounds: Bounds,
  known: TailMark | undefined,
  signal?: AbortSignal,
): Promise<{ tail: Tail; mark?: TailMark }> {
  const walk = session.walk({ signal });
  let tail: Tail = {};
  let next: Omit<TailMark, 'proof'> | undefined;
  // A turn that was over at the first look seldom grows, so its mark would not repay the cost of a proof.
  const isWorthMarking = () => known !== undefined || tail.state?.activity !== 'idle';
  const prove = ({ position, floor }: Omit<TailMark, 'proof'>) => session.prove?.(position, { floor, signal });

  function add(older: Tail): void {
    tail = joinTails(tail, older);
    if (next) next.below = joinTails(next.below, older);
  }

  for await (const step of walk) {
    if (isEntry(step)) add(tailOf(step));
    else if (tail.turn === undefined) {
      if (tail.state) next ??= { position: step, below: {} };
      if (known && isSamePosition(step, known.position) && (await prove(known)) === known.proof) {
        add(known.below);
        if (!next) return { tail, mark: known };
        next.floor = known.floor;
        break;
      }
    }
    if (walk.bytes >= (tail.state ? bounds.latestBytes : bounds.scanBytes)) break;
    if (!isComplete(next?.below ?? tail)) continue;
    if (!next || !isWorthMarking()) break;
    // The walk goes on to its next position, so that the proof need cover nothing older.
    if (isEntry(step)) continue;
    next.floor = step.at;
    break;
  }

  const proof = next && isWorthMarking() ? await prove(next) : undefined;
  return { tail, mark: next && proof !== undefined ? { proof, ...next } : undefined };
}

/** What each turn's own entries say, newest first, as far back as `latestBytes`. */
export async function* readTurnTails(session: OpenSession, bounds: Bounds, signal?: AbortSignal): AsyncGenerator<Tail> {
  const walk = session.walk({ signal });
  let tail: Tail = {};
  for await (const step of walk) {
    if (isEntry(step)) tail = joinTails(tail, tailOf(step));
    if (tail.turn !== undefined) {
      yield tail;
      tail = {};
    }
    if (walk.bytes >= bounds.latestBytes) break;
  }
  if (tail.state) yield tail;
}
