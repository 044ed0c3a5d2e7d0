export type { Caveat, Dimension, Price, PricedRequest, Spending, SpendOptions, SpendRow, Spent } from './api.ts';
export { DIMENSIONS } from './api.ts';
export { spend } from './spend.ts';
