/** The value that a share of the values lies below. */
export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)] ?? Number.NaN;

/** The total. */
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The middle value. */
export const median = (values: number[]): number => quantile(values, 0.5);

/** The milliseconds that a call takes by the clock. Its answer is checked before they count. */
export async function wallMs<T>(call: () => Promise<T>, check: (answer: T) => void): Promise<number> {
  const start = performance.now();
  const answer = await call();
  const elapsed = performance.now() - start;
  check(answer);
  return elapsed;
}

/** The milliseconds of CPU that this process uses during a call. Its answer is checked before they count. */
export async function cpuMs<T>(call: () => Promise<T>, check: (answer: T) => void): Promise<number> {
  const start = process.cpuUsage();
  const answer = await call();
  const { user, system } = process.cpuUsage(start);
  check(answer);
  return (user + system) / 1000;
}

/** The median of each candidate's figures. They take turns, so that a busy moment costs them all alike. */
export async function interleaved(candidates: (() => Promise<number>)[], rounds: number): Promise<number[]> {
  const figures = candidates.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, candidate] of candidates.entries()) figures[index]?.push(await candidate());
  }
  return figures.map(median);
}

/** The share of one core that this process uses until a promise resolves, in percent. */
export async function percentOfCore(end: Promise<unknown>): Promise<number> {
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  await end;
  const { user, system } = process.cpuUsage(cpu);
  return (user + system) / 10 / (performance.now() - start);
}
