// Seeded text, in the sizes that real sessions have.

const WORDS = 'the cart price order total tax item const return import export test build error value file line'.split(
  ' ',
);
const POOL_WORDS = 50_000;
const WORDS_PER_LINE = 12;
/** Agents cut a tool's output at about this length. */
const LONGEST = 100_000;

/** How long some kind of text is, in characters. The lengths are spread log-normally. */
export type Lengths = [median: number, mean: number];

/** A source of seeded numbers and texts. */
export interface Filler {
  /** From 0 to 1. */
  random(): number;
  /** Lines of words with some quotes. A share of the texts also has characters beyond Latin-1. */
  text(lengths: Lengths): string;
  /** One line of plain words. */
  line(lengths: Lengths): string;
  /** What looks like a signature or a ciphertext. */
  base64(lengths: Lengths): string;
}

function seeded(seed: number): () => number {
  // Neighbouring seeds would otherwise start with nearly the same numbers.
  let state = (Math.imul(seed + 1, 0x9e3779b1) >>> 2) + 1;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

const next = seeded(0);
const poolOf = (lineEnd: string) =>
  Array.from({ length: POOL_WORDS }, (_, index) =>
    (index + 1) % WORDS_PER_LINE ? WORDS[Math.floor(next() * WORDS.length)] : lineEnd,
  ).join(' ');
const POOLS = {
  line: poolOf('and'),
  narrow: poolOf('"x"\n'),
  wide: poolOf('"цена" →\n'),
  base64: Buffer.from(Uint8Array.from({ length: 2 * LONGEST }, () => next() * 256)).toString('base64'),
};

/** Makes a filler. `wideShare` of its texts have characters beyond Latin-1. */
export function createFiller(seed: number, wideShare: number): Filler {
  const random = seeded(seed);
  function cut(pool: string, [median, mean]: Lengths): string {
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    const length = Math.min(LONGEST, median * Math.exp(normal * Math.sqrt(2 * Math.log(mean / median))));
    const start = Math.floor(random() * LONGEST);
    return pool.slice(start, start + Math.max(8, length)).trim();
  }
  return {
    random,
    text: (lengths) => cut(random() < wideShare ? POOLS.wide : POOLS.narrow, lengths),
    line: (lengths) => cut(POOLS.line, lengths),
    base64: (lengths) => cut(POOLS.base64, lengths),
  };
}
