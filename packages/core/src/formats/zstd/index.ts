export { CompressedJournal } from './compressed-journal.ts';
export { FrameJournal, type FrameRange, type InFrame } from './frame-journal.ts';
export { createZstdMemory, type ZstdMemory, type ZstdOptions } from './memory.ts';
export { storedFrame } from './stored-frame.ts';
