import { defineReader } from '../src/provider.ts';

export const called = (id, ...calls) => ({
  id,
  role: 'assistant',
  text: '',
  tools: calls.map((call, at) => ({
    id: `c${at}`,
    name: 'Tool',
    kind: 'other',
    title: '',
    status: 'ok',
    input: null,
    ...call,
  })),
});

export const said = (text) => ({ id: text, role: 'user', text });

/**
 * A reader of one session, `s`, whose entries are the items of an array. Its positions are indexes, yielded below every
 * `stride`th entry. Raising `store.generation` breaks all seals, as a rewrite does.
 */
export function memoryStore(entries, { stride = 1, shortcuts = false, provider, session, ...options } = {}) {
  const store = { entries, generation: 0, read: 0 };
  const transcript = {
    id: 's',
    paths: [],
    describe: () => ({ id: 's', updatedAt: 0, ...session }),
    seal: () => String(store.generation),
    refresh: () => store.change,
    async *walk(scan, from) {
      for (let at = Math.min(from?.at ?? Infinity, entries.length) - 1; at >= 0; at--) {
        store.read++;
        scan.bytes += 100;
        yield entries[at];
        if (at % stride === 0) yield { at };
      }
    },
    ...(shortcuts && {
      // Tests ten entries at a time.
      async sift(scan, sieve, below) {
        const lowest = Math.max(0, below - 10);
        for (let at = below - 1; at >= lowest; at--) {
          scan.bytes += 100;
          if (sieve(Buffer.from(entries[at].text || JSON.stringify(entries[at]))))
            return { clear: at + 1, suspect: at };
        }
        return { clear: lowest };
      },
      leap: async (_scan, _from, above) => ({ at: above }),
    }),
  };
  const reader = defineReader({
    id: 'memory',
    name: 'Memory',
    roots: () => [],
    ...provider,
    connect: () => ({ list: () => [], open: async () => transcript }),
  })({ home: '/', ...options });
  return { store, reader };
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => said(`e${index}`));
export const idsOf = (entries) => entries.map(({ id }) => id);
