// Does one piece of the home suite's work in a process of its own, so that its first call finds nothing remembered.
import assert from 'node:assert/strict';
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Costs, Job } from './home/job.ts';
import { type Tools, WORK, type Work } from './home/work.ts';
import { cpuMs } from './measure.ts';

/** The command line has stdout. */
const REPORT = 3;

const [name = '', json = ''] = process.argv.slice(2);
const job: Job = JSON.parse(json);
const entry = pathToFileURL(join(job.checkout, 'packages', 'turntail', 'dist', 'index.js'));
const library: Tools['library'] = await import(entry.href);
const history = library.createHistory({ home: job.home });
const work: Work = WORK[name as keyof typeof WORK];
const { run, once } = await work(job, { library, history, reader: history.reader(job.provider) });

let answer: unknown;
const firstMs = await cpuMs(run, (first) => {
  answer = first;
});
const againMs = once ? undefined : await cpuMs(run, (again) => assert.equal(again, answer));
writeSync(REPORT, JSON.stringify({ answer, firstMs, againMs } satisfies Costs));
process.exit(0);
