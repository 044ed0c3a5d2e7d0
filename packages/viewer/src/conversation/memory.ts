import type { TextPiece } from '@turntail/core';
import { createContext } from 'react';

/** What outlasts an entry's elements. */
export const createMemory = (keepPlace: () => void) => ({
  /** The calls that are open. */
  opened: new Set<string>(),
  /** Each entry's sideways scroll positions. */
  offsets: new Map<string, number[]>(),
  /** What has been read of clipped texts, past their clip. */
  rests: new Map<string, TextPiece>(),
  /** Tells the list that an entry grows for the reader's sake, so that it does not scroll to its new end. */
  keepPlace,
});

/** The memory of the list that an entry is in. */
export const Memory = createContext(createMemory(() => undefined));
