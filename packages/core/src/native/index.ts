// What the readers' `/native` entry points are made with. Unlike all else, their plans hold hidden records.
export { type ForkPlan, noSuchTurn, openToFork, type PlannedFile } from './fork.ts';
export { type ForkRules, forkRecords, toJson, toJsonLines } from './records.ts';
