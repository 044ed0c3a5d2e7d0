import { tempHome } from '@turntail/testing';
import { createDatabase } from '@turntail/writers/opencode-database';
import { onTestFinished } from 'vitest';
import { kilo, opencode } from '../src/index.ts';

export const text = (words, fields = {}) => ({ type: 'text', text: words, ...fields });

/** A session `s` whose rows a test spells out. Each change moves the session's event number, as OpenCode's do. */
export function handWritten(version, home = tempHome(), agent = 'opencode') {
  const database = createDatabase(home, version, agent);
  onTestFinished(() => void database.close());
  const sessions = version === 'v2' ? 'session_v2' : 'session';
  let count = 0;
  const run = database.transaction((sql, ...values) => {
    database.prepare(sql).run(...values);
    database.exec("INSERT INTO event_sequence VALUES ('s', 0) ON CONFLICT DO UPDATE SET seq = seq + 1");
  });
  run(`INSERT INTO ${sessions} (id, directory, time_created, time_updated) VALUES ('s', '/shop', 1, 1)`);

  /** Adds a message, and gives its id. Parts are 1.x's, or 2.x's overlay. */
  const add = database.transaction((type, data = {}, parts = [], time = 1000 + count) => {
    const id = `msg_${(++count).toString(16).padStart(12, '0')}`;
    if (version === 'v2') {
      run("INSERT INTO session_message VALUES (?, 's', ?, ?, ?, 1, ?)", id, type, count, time, JSON.stringify(data));
    } else run("INSERT INTO message VALUES (?, 's', ?, 1, ?)", id, time, JSON.stringify({ role: type, ...data }));
    for (const [index, part] of parts.entries()) {
      const json = JSON.stringify(part);
      if (version === 'v2') run("INSERT INTO session_part VALUES (?, 's', ?, ?, 1, 1, ?)", id, index, part.type, json);
      else run("INSERT INTO part VALUES (?, ?, 's', 1, 1, ?)", `${id}_${1000 + index}`, id, json);
    }
    return id;
  });

  function reader(options = {}) {
    const made = { kilo, opencode }[agent]({ home, ...options });
    onTestFinished(() => made.close());
    return made;
  }

  return {
    home,
    database,
    run,
    add,
    reader,
    ask: (words, time) => (version === 'v2' ? add('user', { text: words }) : add('user', {}, [text(words)], time)),
    undo: (revert) => run(`UPDATE ${sessions} SET revert = ?`, revert ? JSON.stringify(revert) : null),
    entries: async (options) => (await reader(options).page('s', { limit: 200 })).entries,
    texts: async () => (await reader().page('s', { limit: 200 })).entries.map((entry) => entry.text),
  };
}
