export { filesIn, fingerprint, tempHome } from './homes.ts';
export { byTurn, collect, follow, outcomeOf, readAll, readPages, type Viewer } from './reading.ts';
export {
  type Action,
  type CreateWriter,
  compact,
  createDisk,
  type Disk,
  type ExpectedTurn,
  edit,
  expectedTurns,
  HIDDEN,
  play,
  prompt,
  reply,
  type ScriptedCall,
  type ScriptedEdit,
  tool,
  undo,
  type Writer,
  type WriterContext,
  writerContext,
  writeSession,
} from './script/index.ts';
export { Copy } from './suite/copy.ts';
export type { Truth } from './suite/fixtures.ts';
export { carryOut, type ForkSubject, testFork } from './suite/fork.ts';
export { plainTurns, scripts } from './suite/scripts.ts';
export { type ReaderSubject, type Stage, stage } from './suite/subject.ts';
export { testReader } from './suite/test-reader.ts';
