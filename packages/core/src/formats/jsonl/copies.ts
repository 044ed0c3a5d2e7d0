/** How sync tools and file managers name the second copy of a file. */
const COPY_NAMES = [
  // Syncthing
  /\.sync-conflict-\d{8}-\d{6}/,
  // Dropbox, Nextcloud, Seafile and Google Drive. The stem of the word is the same in most of their translations.
  /[([][^()[\]]{0,100}(confli[ct]|konflikt)[^()[\]]{0,100}[)\]]/i,
  // ownCloud and Synology Drive
  /_conflict-\d{8}-\d{6}|-\d{4}_conflict(_\d+)?\./i,
  // Resilio and rclone
  /\.conflict\d*\./i,
  // iCloud, Finder, Explorer and browsers put a space and a number or a word after the name, which ends in a UUID.
  /-[0-9a-f]{12} /i,
];

/** Whether a file's name is that of a copy which a sync tool or a person made. No agent reads or writes such a file. */
export const isCopyName = (name: string): boolean => COPY_NAMES.some((pattern) => pattern.test(name));
