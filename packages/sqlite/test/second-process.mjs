// The agent's side: commits what it is sent. Like OpenCode as it starts, it does not wait for a lock
// unless it is told to.
import Sqlite from 'better-sqlite3';

const [path] = process.argv.slice(2);
const database = new Sqlite(path, { timeout: 0 });
database.exec('PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 20');

process.on('message', (statements) => {
  try {
    process.send({
      results: statements.map((sql) =>
        sql.startsWith('PRAGMA') ? database.prepare(sql).get() : void database.exec(sql),
      ),
    });
  } catch (error) {
    process.send({ error: error.code });
  }
});
process.send({});
