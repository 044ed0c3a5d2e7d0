import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { put, think, until } from '../home.js';

/** A case that plays scenarios one after another in a new session. `more` goes to the agent's `createRecorder`. */
export const inOneSession = (note, scenarios, more) => ({
  note,
  ...more,
  async play(r) {
    await r.create();
    for (const play of scenarios) await play(r);
  },
});

export const say = (text) => [{ think, text }];
export const summary = (text) =>
  `## Objective\n- CANARY_SUMMARY ${text}\n\n## Next Move\n1. Wait for the next request.`;

/** A command that announces its start with a file, then waits until `release` is called. */
export function gate(r, label, expected) {
  const [started, go] = [`/tmp/${label}.started`, `/tmp/${label}.go`];
  for (const file of [started, go]) rmSync(file, { force: true });
  const command = `echo ${label} running; touch ${started}; until [ -e ${go} ]; do sleep 0.2; done; echo ${label} finished`;
  return {
    call: r.tool.shell(command, { inputHas: `${label} running`, ...expected }),
    started: () => until(label, () => existsSync(started)).then(() => sleep(1500)),
    release: () => put(go, ''),
  };
}
