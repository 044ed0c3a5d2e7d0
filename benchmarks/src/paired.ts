import { median } from './measure.ts';

const WARM_UP = { rounds: 20, ms: 750 };
/** No fewer rounds give an interval of 95%. */
const FEWEST_ROUNDS = 6;
const MOST_ROUNDS = 61;
const BUDGET_MS = 1500;

/** Does a piece of work once, and says what it cost. */
export type Trial = () => Promise<number>;

/** How a second piece of work compares with a first. */
export interface Comparison {
  medians: [number, number];
  /** The median of the rounds' own ratios, and an interval that holds the true one 95 times in 100. */
  ratio: number;
  interval: [number, number];
}

/** Budgets are in CPU time, so that a busy machine gets as many rounds as a quiet one. */
function cpuClock(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function runRounds(first: Trial, second: Trial, fewest: number, most: number, ms: number) {
  const pairs: [number, number][] = [];
  for (const end = cpuClock() + ms; pairs.length < (cpuClock() < end ? most : fewest); ) {
    // Whichever runs second finds the caches warmer, so they take turns at it.
    const early = pairs.length % 2 ? await second() : undefined;
    pairs.push([await first(), early ?? (await second())]);
  }
  return pairs;
}

/** Runs two trials side by side, so that a busy moment costs both alike, for fewer rounds where they are slow. */
export async function comparePaired(first: Trial, second: Trial): Promise<Comparison> {
  await runRounds(first, second, 1, WARM_UP.rounds, WARM_UP.ms);
  const pairs = await runRounds(first, second, FEWEST_ROUNDS, MOST_ROUNDS, BUDGET_MS);
  const ratios = pairs.map(([a, b]) => b / a).sort((a, b) => a - b);
  // The sign test's interval assumes nothing about how the times are spread.
  const beyond = Math.floor((ratios.length - 1 - 1.96 * Math.sqrt(ratios.length)) / 2);
  return {
    medians: [median(pairs.map(([a]) => a)), median(pairs.map(([, b]) => b))],
    ratio: median(ratios),
    interval: [ratios[beyond] ?? Number.NaN, ratios.at(-1 - beyond) ?? Number.NaN],
  };
}
