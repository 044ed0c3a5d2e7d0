/** A word in every prompt of the home suite's stores. */
export const COMMON_WORD = 'basket';

/** A word in the prompt of one session in a hundred. */
export const RARE_WORD = 'marzipan';

/** What one piece of the home suite's work is given. It crosses to another process, so it is plain JSON. */
export interface Job {
  /** The checkout whose built `turntail` is measured. */
  checkout: string;
  home: string;
  provider: string;
  /** A session, and its file. */
  id: string;
  path: string;
  /** For a listing, the size of a page; for a look-up, a directory or a name; for paging, the oldest entry. */
  argument?: number | string;
}

/** What its process reports: the CPU time of the first call, and of a second where that means something. */
export interface Costs {
  answer: unknown;
  firstMs: number;
  againMs?: number;
}
