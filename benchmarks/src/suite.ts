/** What a suite is run with. */
export interface Run {
  providers: string[];
  /** The sizes of the small and the large session, in MiB. */
  sizes: [small: number, large: number];
  /** How many sessions a listing has to choose from. */
  sessions: number;
  /** Another revision, built, to measure beside the working tree. */
  baseline?: { ref: string; checkout: string };
  /** An empty folder that is removed afterwards. */
  folder: string;
  progress(message: string): void;
}

/** One line of a suite's table. */
export type Row = Record<string, string | number>;

/** A number as a table shows it. */
export const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** A set of measurements that belong in one table. */
export type Suite = (run: Run) => AsyncIterable<Row>;
