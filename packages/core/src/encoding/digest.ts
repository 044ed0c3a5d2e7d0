/**
 * A short fingerprint of a string, for telling two apart. It is no defence against forgery.
 * Two 32-bit FNV-1a lanes stand in for a library hash, since this must run in a browser and be synchronous.
 */
export function digest(text: string): string {
  let [first, second] = [0x811c9dc5, text.length];
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    first = Math.imul(first ^ unit, 0x01000193);
    second = Math.imul(second ^ unit ^ (first >>> 15), 0x01000193);
  }
  return (first >>> 0).toString(36).padStart(7, '0') + (second >>> 0).toString(36);
}
