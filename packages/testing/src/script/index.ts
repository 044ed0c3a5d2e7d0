export { createDisk, type Disk } from './disk.ts';
export {
  type Action,
  compact,
  type ExpectedTurn,
  expectedTurns,
  prompt,
  reply,
  type ScriptedCall,
  tool,
  undo,
} from './script.ts';
export {
  type CreateWriter,
  HIDDEN,
  play,
  type Writer,
  type WriterContext,
  writerContext,
  writeSession,
} from './writer.ts';
