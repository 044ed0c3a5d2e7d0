import type { Json } from '../encoding/json.ts';
import { clipText, fitsJson, jsonBytes, largest } from './text.ts';

/** The least room in which a cut member is still worth keeping. */
const USEFUL_BYTES = 64;

/**
 * Copies a value within a size and a depth. Small members stay whole and large ones share what is left,
 * so a huge `content` never costs the `file_path` beside it.
 */
export function clipJson(value: unknown, bytes: number, depth: number): { value: Json; clipped: boolean } {
  let clipped = false;

  const copy = (inner: unknown, room: number): Json => {
    if (typeof inner === 'string') {
      const text = clipText(inner, bytes);
      clipped ||= text.length < inner.length;
      return text;
    }
    if (typeof inner === 'boolean') return inner;
    // Adding zero turns -0, which JSON cannot hold, into 0.
    if (typeof inner === 'number') return Number.isFinite(inner) ? inner + 0 : null;
    if (typeof inner !== 'object' || inner === null) return null;
    if (room === 0) {
      clipped = true;
      return null;
    }
    if (Array.isArray(inner)) return inner.slice(0, bytes).map((item) => copy(item, room - 1));
    // Unlike assignment, fromEntries treats `__proto__` as any other key.
    return Object.fromEntries(Object.entries(inner).map(([key, item]) => [key.toWellFormed(), copy(item, room - 1)]));
  };

  const whole = copy(value, depth);
  return fitsJson(whole, bytes) ? { value: whole, clipped } : { value: shrink(whole, bytes), clipped: true };
}

/** Makes a value fit, given room for `null` at least. */
function shrink(value: Json, bytes: number): Json {
  if (typeof value === 'string') {
    const cut = (length: number) => value.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
    return cut(largest(Math.min(value.length, bytes), (length) => jsonBytes(cut(length)) <= bytes));
  }
  if (typeof value !== 'object' || value === null) return null;

  const isList = Array.isArray(value);
  const members: { key: string; item: Json; size: number }[] = [];
  // The brackets take two bytes, and the last member needs no comma.
  let room = bytes - 1;
  let promised = 0;
  for (const [key, item] of Object.entries(value)) {
    const size = jsonBytes(item);
    const overhead = isList ? 1 : jsonBytes(key) + 2;
    const least = Math.min(size, USEFUL_BYTES, Math.max(4, bytes >> 3));
    if (promised + least + overhead <= room) {
      members.push({ key, item, size });
      promised += least;
      room -= overhead;
    } else if (isList) break;
  }

  for (const [rank, member] of members.toSorted((a, b) => a.size - b.size).entries()) {
    const share = Math.floor(room / (members.length - rank));
    if (member.size > share) member.item = shrink(member.item, share);
    room -= jsonBytes(member.item);
  }
  return isList ? members.map(({ item }) => item) : Object.fromEntries(members.map(({ key, item }) => [key, item]));
}
