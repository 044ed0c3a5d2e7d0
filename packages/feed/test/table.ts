import { defineReader } from '@turntail/core/provider';

export const said = (id, text = id) => ({ id, role: 'user', text });
export const answered = (id, text = id, tools = []) => ({ id, role: 'assistant', text, tools });
export const CALL = { id: 'c', name: 'sh', kind: 'execute', title: 'ls', status: 'ok', input: {} };

/**
 * A store like a database: rows change in place, walks see them as they are now, and edits below the floor go
 * unnoticed. Every id names the one session. `sparse` yields a position only after a prompt.
 */
export function table(count = 0, { sparse = false } = {}) {
  const rows = new Map();
  const edits = [];
  const store = {
    rows,
    work: { opens: 0, walks: 0, rows: 0 },
    floors: [],
    /** What the session's description and plan say, what reading it throws, and what runs as a walk starts. */
    title: undefined,
    plan: undefined,
    fault: undefined,
    onWalk: undefined,
    put(at, entry) {
      if (entry) rows.set(at, entry);
      else rows.delete(at);
      edits.push(at);
    },
    add: (entry) => store.put(Math.max(0, ...rows.keys()) + 10, entry),
    touch: () => void edits.push(Number.MAX_SAFE_INTEGER),
  };
  for (let index = 1; index <= count; index++) store.add(said(`e${index}`));

  function open({ id }) {
    store.work.opens++;
    if (store.fault) throw store.fault;
    let seen = edits.length;
    return {
      id,
      paths: [],
      describe: () => ({ id, updatedAt: 0, title: store.title }),
      plan: async () => store.plan,
      seal: () => 'sealed',
      async *walk(_scan, from) {
        store.work.walks++;
        store.onWalk?.();
        for (const at of [...rows.keys()].filter((key) => !from || key < from.at).sort((a, b) => b - a)) {
          store.work.rows++;
          const entry = rows.get(at);
          yield entry;
          if (!sparse || entry.role === 'user') yield { at };
        }
      },
      refresh(_scan, floor = -Infinity) {
        if (store.fault) throw store.fault;
        store.floors.push(floor);
        const noticed = edits.slice(seen).filter((at) => at >= floor);
        seen = edits.length;
        return noticed.length ? { type: 'edited', at: Math.min(...noticed) } : undefined;
      },
    };
  }

  const connect = () => ({ list: () => [], open: async (target) => open(target) });
  return Object.assign(store, { reader: defineReader({ id: 'table', name: 'Table', roots: () => [], connect })() });
}
