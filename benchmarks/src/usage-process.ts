// A host that adds up one agent's store and prints the total. Given a file and some responses, it appends each in turn and
// asks again, and prints what each call cost.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reader } from '@turntail/core';
import { spend } from '@turntail/usage';
import { listPrice } from '@turntail/usage/prices';
import { cpuMs } from './measure.ts';

const SETTLING_MS = 300;

const [agent = '', path, ...responses] = process.argv.slice(2);
const reader: Reader = (await import(`@turntail/reader-${agent}`))[agent]();
const ask = () => spend(reader, { by: ['day'], price: listPrice });

/** What one call cost. */
export interface Cost {
  cpuMs: number;
  elapsedMs: number;
}

/** The compiler goes on working for a moment after a call, and that counts towards the call's CPU time. */
async function askAndSettle() {
  const start = performance.now();
  const { total } = await ask();
  const elapsedMs = performance.now() - start;
  await sleep(SETTLING_MS);
  return { total, elapsedMs };
}

if (path) {
  let last: Awaited<ReturnType<typeof askAndSettle>> | undefined;
  const costs: Cost[] = [];
  for (const lines of ['', ...responses]) {
    if (lines) appendFileSync(path, lines);
    const cpu = await cpuMs(askAndSettle, (answer) => {
      if (last) assert.equal(answer.total.requests, last.total.requests + 1);
      last = answer;
    });
    costs.push({ cpuMs: cpu, elapsedMs: last?.elapsedMs ?? Number.NaN });
  }
  console.log(JSON.stringify(costs));
} else console.log(JSON.stringify(await ask()));
