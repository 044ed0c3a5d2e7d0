export { CompressedJournal } from './compressed-journal.ts';
export { FrameJournal } from './frame-journal.ts';
export type { FrameRange, InFrame } from './legacy.ts';
export { createZstdMemory, type ZstdMemory, type ZstdOptions } from './memory.ts';
export { type Compression, openJournal, type ZstdStorageOptions, zstd } from './storage.ts';
export { storedFrame } from './stored-frame.ts';
export { expandValue } from './value.ts';
