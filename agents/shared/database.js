/** @typedef {{ DatabaseSync: new (path: string) => { exec(sql: string): void, close(): void } }} Sqlite */

/**
 * Puts all of a stopped agent's database into its main file, without dead pages, and gives that file's path.
 * @param {string} path
 */
export function checkpoint(path) {
  // Only the sandbox's Node has this module, and the command line outside it imports the cases too.
  const { DatabaseSync } = /** @type {Sqlite} */ (process.getBuiltinModule('node:sqlite'));
  const database = new DatabaseSync(path);
  database.exec('vacuum; pragma wal_checkpoint(truncate)');
  database.close();
  return path;
}
