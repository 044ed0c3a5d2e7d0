// What a host's copy of a session holds, said in a few hundred bytes. Hosts store these for years, so the packed form of
// each version is fixed: see test/checkpoints.json.
import { digest } from '../encoding/digest.ts';
import type { Json } from '../encoding/json.ts';
import type { Entry } from '../model/entry.ts';
import { HistoryError } from '../model/errors.ts';
import { pack, unpack } from '../walk/cursor.ts';
import type { Revision } from '../walk/source.ts';

const VERSION = 1;

/** A session's first entries: how many they are, and the sum of their digests. */
export interface Prefix {
  count: number;
  sum: number;
}

/** A prefix that ends at a position, so that it can be trusted without reading it again. */
export interface Landmark extends Prefix {
  /** The digest of its newest entry's id. */
  entry: string;
  at: number;
  /** From `OpenSession.prove`. */
  proof: string;
}

/** A checkpoint, unpacked. Both lists are newest first. */
export interface Checkpoint {
  /** The digest of the session's id. */
  session: string;
  /** The id of the copy's last entry. */
  last: string | null;
  /** Whether the copy held the whole session, as of `revision`. */
  isWhole: boolean;
  revision?: Revision;
  /** The whole copy, and the copy less each of its last few entries. */
  prefixes: Prefix[];
  landmarks: Landmark[];
}

/** The prefix of no entries. */
export const EMPTY: Prefix = { count: 0, sum: 0 };

/** Sums wrap around here, well inside the whole numbers that a double holds. */
const MODULUS = 2 ** 48;

/** An entry's digest as a number. A sum of these can be built from either end, and walks go backwards. */
function weigh(entry: Entry): number {
  const lanes = digest(JSON.stringify(entry));
  return (Number.parseInt(lanes.slice(0, 7), 36) * 2 ** 16 + Number.parseInt(lanes.slice(7), 36)) % MODULUS;
}

/** A prefix with one more entry. */
export const plus = ({ count, sum }: Prefix, entry: Entry): Prefix => ({
  count: count + 1,
  sum: (sum + weigh(entry)) % MODULUS,
});

/** A prefix less its newest entry. */
export const minus = ({ count, sum }: Prefix, entry: Entry): Prefix => ({
  count: count - 1,
  sum: (sum + MODULUS - weigh(entry)) % MODULUS,
});

/** Whether the copy that a checkpoint describes starts with this prefix, as far as the checkpoint shows. */
export const startsWith = ({ prefixes, landmarks }: Checkpoint, { count, sum }: Prefix): boolean =>
  [prefixes, landmarks].some((list) => list.some((prefix) => prefix.count === count && prefix.sum === sum));

/** A checkpoint as hosts hold it. */
export function encodeCheckpoint(provider: string, checkpoint: Checkpoint): string {
  const { session, last, isWhole, revision, prefixes, landmarks } = checkpoint;
  return pack(scopeOf(provider), [
    ...[VERSION, session, last, isWhole],
    revision ? [revision.token, ...(revision.file ? [revision.file.size, revision.file.written] : [])] : [],
    prefixes.map(({ count, sum }) => [count, sum]),
    landmarks.map(({ count, sum, entry, at, proof }) => [count, sum, entry, at, proof]),
  ]);
}

/** Unpacks a checkpoint. Anyone can forge one, so every field is checked. */
export function decodeCheckpoint(provider: string, text: unknown): Checkpoint {
  const [version, session, last, isWhole, revision, prefixes, landmarks] = unpack(text, scopeOf(provider)) ?? [];
  if (typeof version === 'number' && version > VERSION) {
    throw new HistoryError(
      'cursor_invalid',
      'The checkpoint comes from a later release. Upgrade, or start again without one.',
    );
  }
  if (version !== VERSION) throw damaged();
  const [token, size, written] = asList(revision);
  const toPrefix = ([count, sum]: Json[]) => ({ count: asNumber(count), sum: asNumber(sum) });
  return {
    session: asText(session),
    last: last === null ? null : asText(last),
    isWhole: isWhole === true,
    revision:
      token === undefined
        ? undefined
        : {
            token: asText(token),
            file: size === undefined ? undefined : { size: asNumber(size), written: asText(written) },
          },
    prefixes: asList(prefixes).map(asList).map(toPrefix),
    landmarks: asList(landmarks)
      .map(asList)
      .map((fields) => ({
        ...toPrefix(fields),
        entry: asText(fields[2]),
        at: asNumber(fields[3]),
        proof: asText(fields[4]),
      })),
  };
}

/** How many entries the copy with this checkpoint holds. */
export const lengthOfCopy = (provider: string, text: string): number =>
  decodeCheckpoint(provider, text).prefixes[0]?.count ?? 0;

/** The error for a checkpoint that is not this session's, or not one at all. */
export const damaged = (): HistoryError =>
  new HistoryError(
    'cursor_invalid',
    'The checkpoint is damaged, or belongs to another session. Start again without one.',
  );

const scopeOf = (provider: string) => ({ provider, purpose: 'checkpoint' });

function asList(value: Json | undefined): Json[] {
  if (Array.isArray(value)) return value;
  throw damaged();
}

function asText(value: Json | undefined): string {
  if (typeof value === 'string') return value;
  throw damaged();
}

function asNumber(value: Json | undefined): number {
  if (typeof value === 'number') return value;
  throw damaged();
}
