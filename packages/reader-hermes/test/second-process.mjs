// Hermes's side: runs the SQL that it is sent, and does not wait for a lock.
import Sqlite from 'better-sqlite3';

const db = new Sqlite(process.argv[2], { timeout: 0 });
db.exec('PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 20');
process.on('message', ({ sql, checkpoint }) => {
  try {
    db.exec(sql);
    process.send({ busy: checkpoint ? db.pragma(`wal_checkpoint(${checkpoint})`)[0].busy : 0 });
  } catch (error) {
    process.send({ error: error.code });
  }
});
process.send({});
