// What the readers' `/native` entry points are made with. Unlike all else, their plans hold hidden records.

export { createScan } from '../provider/scan.ts';
export { checkLimit } from '../reader/arguments.ts';
export { sourceOf } from '../reader/reader.ts';
export { type ForkPlan, noSuchTurn, openToFork, type PlannedFile } from './fork.ts';
export { type ForkRules, forkRecords, toJson, toJsonLines } from './records.ts';
