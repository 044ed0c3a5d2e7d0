// A host that adds up one agent's store and prints the total. Given a file and some lines, it then appends those and asks again.
import { appendFileSync } from 'node:fs';
import type { Reader } from '@turntail/core';
import { spend } from '@turntail/usage';
import { listPrice } from '@turntail/usage/prices';
import { cpuMs } from './measure.ts';

const [agent = '', path, lines] = process.argv.slice(2);
const reader: Reader = (await import(`@turntail/reader-${agent}`))[agent]();
const ask = () => spend(reader, { by: ['day'], price: listPrice });

if (path && lines) {
  let before = 0;
  const first = await cpuMs(ask, ({ total }) => {
    before = total.requests;
  });
  appendFileSync(path, lines);
  const again = await cpuMs(ask, ({ total }) => {
    if (total.requests !== before + 1) throw new Error(`${total.requests} requests after one more than ${before}`);
  });
  console.log(JSON.stringify({ first, again }));
} else console.log(JSON.stringify(await ask()));
