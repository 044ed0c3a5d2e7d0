/** How many of the first `length` numbers of an ascending list are below `limit`, by binary search. */
export function countBelow(ascending: ArrayLike<number>, limit: number, length: number = ascending.length): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
