// Directories are compared as text. A store may come from another machine, where they need not exist.

/** Windows's prefixes for a long path: `\\?\C:\work` is `C:\work`, and `\\?\UNC\host\share` is `\\host\share`. */
export const withoutLongPrefix = (directory: string): string =>
  directory.replace(/^[\\/]{2}[?.][\\/](?:(UNC)[\\/]|(?=[a-z]:))/i, (_, isShare) => (isShare ? '\\\\' : ''));

/** A drive or a share. */
const WINDOWS_PATH = /^([a-z]:([\\/]|$)|\\\\)/i;
/** A Windows drive as WSL mounts it. It ignores letter case there too. */
const MOUNTED_DRIVE = /^\/mnt\/[a-z](\/|$)/i;

/** One spelling for a directory: composed accents, forward slashes, one at the end, and one case on a Windows drive. */
function normalize(directory: string): string {
  const composed = withoutLongPrefix(directory).normalize('NFC');
  const isWindows = WINDOWS_PATH.test(composed);
  const slashed = `${isWindows ? composed.replaceAll('\\', '/') : composed}/`.replace(/\/+/g, '/');
  return isWindows || MOUNTED_DRIVE.test(slashed) ? slashed.toLowerCase() : slashed;
}

/** Whether a session's directory is `wanted` or, with `descendants`, lies below it. */
export function inDirectory(directory: string | undefined, wanted: string, descendants = false): boolean {
  if (directory === undefined) return false;
  const [own, other] = [normalize(directory), normalize(wanted)];
  return descendants ? own.startsWith(other) : own === other;
}

const lettersOf = (name: string): string =>
  withoutLongPrefix(name)
    .replace(/[^a-z0-9]/gi, '')
    .toLowerCase();

/** Whether an agent would name a folder so after `cwd`, by its letters or its SHA-256. Other directories can give the same letters. */
export function isFolderOf(folder: string, cwd: string): boolean {
  if (!/^[0-9a-f]{64}$/.test(folder)) return lettersOf(folder) === lettersOf(cwd);
  // Loaded on use, so that a browser can import this file.
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  return hash.update(cwd.replace(/(?<=[^:\\/])[\\/]$/, '')).digest('hex') === folder;
}

/**
 * Whether a folder that an agent named after a path may hold sessions of `cwd` or of a directory below it.
 * Such names lose punctuation and are cut when long, so this only narrows a search.
 */
export function folderMayHold(folder: string, cwd: string): boolean {
  const starts = (['NFC', 'NFD'] as const).map((form) => lettersOf(cwd.normalize(form).slice(0, 150)));
  return [folder, folder.normalize('NFC')].some((name) => starts.some((start) => lettersOf(name).startsWith(start)));
}

/** A path with the home folder in place of a leading `~`. */
export const expandHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home);

/** A path that a record names, made absolute by the directory that it is relative to. One that starts with `~` stays so. */
export function pathFrom(directory: string | undefined, path: string): string {
  if (directory === undefined || !isRelative(path)) return path;
  const base = withoutLongPrefix(directory);
  // Loaded on use, so that a browser can import this file.
  const { posix, win32 } = process.getBuiltinModule('node:path');
  return (WINDOWS_PATH.test(base) ? win32 : posix).join(base, path);
}

/** Whether a path that a record names depends on a directory, on any system. */
export const isRelative = (path: string): boolean => !/^([\\/]|[a-z]:|~($|[\\/]))/i.test(path);
