export { type Hit, patternOf } from './match.ts';
export { type SearchOptions, type SearchStep, search, searchSteps } from './search.ts';
