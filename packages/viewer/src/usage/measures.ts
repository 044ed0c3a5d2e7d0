import type { Spent } from '@turntail/usage';
import { compact, costOf, dollars, tokensOf } from '../format.ts';

/** What the chart and the tables compare. */
export interface Measure {
  of(spent: Spent): number;
  text(amount: number): string;
}

/** Dollars, or tokens of every kind. */
export const MEASURES = {
  cost: { of: costOf, text: dollars },
  tokens: { of: ({ usage }) => tokensOf(usage), text: compact },
} satisfies Record<string, Measure>;
