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

/** The compiler goes on working for a moment after a call, and that is part of the call's cost. */
async function askAndSettle() {
  const spending = await ask();
  await sleep(SETTLING_MS);
  return spending;
}

if (path) {
  let requests: number | undefined;
  const costs: number[] = [];
  for (const lines of ['', ...responses]) {
    if (lines) appendFileSync(path, lines);
    const cost = await cpuMs(askAndSettle, ({ total }) => {
      if (requests !== undefined) assert.equal(total.requests, requests + 1);
      requests = total.requests;
    });
    costs.push(cost);
  }
  console.log(JSON.stringify(costs));
} else console.log(JSON.stringify(await ask()));
