import { fstatSync } from 'node:fs';

/**
 * Whether an output is redirected to a file. After a plain `fstatSync` of a pipe, Node stops following links in the next
 * import, and so cannot find packages that pnpm installed. With `bigint` the status goes to another buffer.
 */
export const isFileOutput = (fd: number): boolean => fstatSync(fd, { bigint: true }).isFile();
