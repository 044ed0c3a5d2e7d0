const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)/gm;

/** The files that a patch in the `*** Begin Patch` format changes, as a title. Undefined if this is no such patch. */
export function patchTitle(patch: unknown): string | undefined {
  if (typeof patch !== 'string') return undefined;
  return Array.from(patch.matchAll(PATCHED_FILE), ([, path]) => path).join(', ') || undefined;
}
