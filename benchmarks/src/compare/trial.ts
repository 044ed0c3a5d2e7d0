/** What a trial is given. It crosses to another process, so it is plain JSON. */
export interface Job {
  /** The checkout whose built packages are measured, and the folder in which the peers are installed. */
  checkout: string;
  peers: string;
  provider: 'claude' | 'pi';
  home: string;
  id: string;
  path: string;
  /** For listings, how many sessions; for the floor, how many bytes; for search, the word. */
  argument?: number | string;
}

/** Imports and prepares what is not timed, and gives the work that is. The work gives an answer to check. */
export type Trial = (job: Job) => Promise<() => Promise<unknown>>;

/** What a trial's process reports. */
export interface Result {
  answer: unknown;
  /** The first round by the clock, and the median of the later rounds by the clock and in CPU time. */
  coldMs: number;
  wallMs: number;
  cpuMs: number;
  peakMib: number;
  /** The longest that the event loop was held. */
  heldMs: number;
}
