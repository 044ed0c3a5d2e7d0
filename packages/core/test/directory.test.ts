import { expect, test } from 'vitest';
import { folderMayHold, inDirectory } from '../src/files/directory.ts';

test.for([
  ['\\\\?\\C:\\Work\\Shop', 'c:/work/shop/'],
  ['//?/C:/Work', 'C:\\work'],
  ['\\\\.\\C:\\Work', 'C:\\work'],
  ['\\\\?\\UNC\\Host\\Share\\shop', '\\\\host\\share\\Shop'],
  ['/mnt/c/Users/Dev/Shop', '/mnt/C/users/dev/shop'],
  ['/home/dev/caf\u00e9', '/home/dev/cafe\u0301/'],
])('%s and %s are one directory', ([one, other]) => {
  expect([inDirectory(one, other), inDirectory(other, one)]).toEqual([true, true]);
  expect(inDirectory(`${one}/src`, other, true)).toBe(true);
});

test.for([
  ['/home/dev/Shop', '/home/dev/shop'],
  ['/mnt/data/Shop', '/mnt/data/shop'],
  ['\\\\?\\C:\\Work', 'D:\\Work'],
  ['/srv/app2', '/srv/app'],
])('%s and %s are not', ([one, other]) => {
  expect(inDirectory(one, other, true)).toBe(false);
});

test('a folder named after a path may hold its long form', () => {
  expect(folderMayHold('C--Work-Shop', '\\\\?\\C:\\work\\shop')).toBe(true);
  expect(folderMayHold('--host-share-shop', '\\\\?\\UNC\\host\\share\\shop')).toBe(true);
  expect(folderMayHold('C--Work-Shop', 'C:\\play')).toBe(false);
});
