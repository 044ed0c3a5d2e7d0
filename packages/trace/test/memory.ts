import { defineReader } from '@turntail/core/provider';

let ids = 0;

export const user = (text, more = {}) => ({ id: `e${ids++}`, role: 'user', text, ...more });
export const response = (tools, more = {}) => ({ id: `e${ids++}`, role: 'assistant', text: '', tools, ...more });
export const call = (kind, input, more = {}) => ({
  id: `c${ids++}`,
  name: kind,
  kind,
  title: kind,
  status: 'ok',
  input,
  ...more,
});

/** A reader of sessions that are arrays of drafts, which counts its work. Pushing to an array is an append. */
export function memory(sessions, description = {}) {
  const work = { walks: 0, checks: 0 };
  const describe = (id) => ({ id, cwd: '/home/dev/shop', updatedAt: 0, ...description });
  const open = (id) => {
    let entries = [...sessions[id]];
    return {
      id,
      paths: [],
      describe: () => describe(id),
      seal: () => '',
      async *walk(scan) {
        work.walks++;
        for (const entry of entries.toReversed()) {
          await scan.pause();
          yield entry;
        }
      },
      refresh() {
        work.checks++;
        const before = entries.length;
        entries = [...sessions[id]];
        return entries.length === before ? undefined : { type: 'appended' };
      },
    };
  };
  const store = {
    list: () => [],
    current: async () => Object.keys(sessions).at(-1),
    open: async ({ id }) => (Object.hasOwn(sessions, id) ? open(id) : undefined),
  };
  const reader = defineReader({ id: 'memory', name: 'Memory', roots: () => [], connect: () => store })();
  return { reader, work };
}
