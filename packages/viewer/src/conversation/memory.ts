import { createContext } from 'react';

/** What outlasts an entry's elements: the calls that are open, and each entry's sideways scroll positions. */
export const createMemory = () => ({ opened: new Set<string>(), offsets: new Map<string, number[]>() });

/** The memory of the list that an entry is in. */
export const Memory = createContext(createMemory());
