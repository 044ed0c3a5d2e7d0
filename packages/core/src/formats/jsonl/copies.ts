import { basename, dirname, join } from 'node:path';
import { statOf } from '../../files/confined.ts';

/** The marks that sync tools put in the name of a file's second copy. */
const CONFLICT_MARKS = [
  // Syncthing
  /\.sync-conflict-\d{8}-\d{6}/,
  // Dropbox, Nextcloud, Seafile and Google Drive. The stem of the word is the same in most of their translations.
  /[([][^()[\]]{0,100}(confli[ct]|konflikt)[^()[\]]{0,100}[)\]]/i,
  // ownCloud and Synology Drive
  /_conflict-\d{8}-\d{6}|-\d{4}_conflict(_\d+)?\./i,
  // Resilio and rclone
  /\.conflict\d*\./i,
];

/** Names that a session of its own could have too. Each gives the stem and the ending of the file that it would be a copy of. */
const EXTENDED_NAMES = [
  // OneDrive adds the machine's name, and a file manager a word in any language.
  /^(.*[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\W.*(\.\w+)$/i,
  // iCloud, Finder, Explorer and browsers
  /^(.+?) (?:\d+|\(\d+\)|copy(?: \d+)?|- copy)(\.\w+)$/i,
];

/**
 * Whether a file is a copy that a sync tool or a person made, which no agent reads or writes: its name has the mark of a
 * conflict, or adds to the name of a file beside it.
 */
export function isCopy(path: string): boolean {
  const name = basename(path);
  if (CONFLICT_MARKS.some((mark) => mark.test(name))) return true;
  return EXTENDED_NAMES.some((pattern) => {
    const [, stem, ending] = pattern.exec(name) ?? [];
    return stem !== undefined && statOf(join(dirname(path), stem + ending)) !== undefined;
  });
}
