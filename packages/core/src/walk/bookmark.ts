// A bookmark's form inside a cursor: a list, to keep the cursor short.

import type { Json } from '../encoding/json.ts';
import type { Bookmark } from './source.ts';

const SKIP = 1;
const RETRY = 2;

/** A bookmark as compact JSON. */
export function packBookmark({ head, floor, after, skip, clear, isRetry, position }: Bookmark): Json {
  const place: Json[] = position ? [position.at, position.seal] : [];
  if (position?.state !== undefined) place.push(position.state);
  const flags = (skip ? SKIP : 0) | (isRetry ? RETRY : 0);
  return [head, floor ? [floor.at, floor.seal] : null, after, flags, clear ?? null, ...place];
}

/** The bookmark that `packBookmark` was given, or undefined if this is anything else. */
export function unpackBookmark(packed: Json | undefined): Bookmark | undefined {
  if (!Array.isArray(packed)) return undefined;
  const [head, floor, after, flags, clear, ...position] = packed;
  if (typeof head !== 'string' || typeof after !== 'string' || typeof flags !== 'number') return undefined;
  return {
    head,
    floor: unpackPosition(floor),
    after,
    skip: (flags & SKIP) !== 0,
    isRetry: (flags & RETRY) !== 0 || undefined,
    clear: typeof clear === 'number' ? clear : undefined,
    position: unpackPosition(position),
  };
}

function unpackPosition(packed: Json | undefined): Bookmark['position'] {
  const [at, seal, state] = Array.isArray(packed) ? packed : [];
  return typeof at === 'number' && typeof seal === 'string' ? { at, seal, state } : undefined;
}
