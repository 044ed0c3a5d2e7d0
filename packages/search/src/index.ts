export type { Hit } from './match.ts';
export { type MatchMode, patternOf } from './pattern.ts';
export { type SearchOptions, type SearchStep, search, searchSteps } from './search.ts';
