/** How many of the first `length` numbers of an ascending list are below `limit`, by binary search. */
export const countBelow = (ascending: ArrayLike<number>, limit: number, length: number = ascending.length): number =>
  countLeading(ascending, (value) => value < limit, length);

/** How many of a list's first `length` items pass a test, by binary search. Those that pass must come first. */
export function countLeading<T>(list: ArrayLike<T>, passes: (item: T) => boolean, length = list.length): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const item = list[middle];
    if (item !== undefined && passes(item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
