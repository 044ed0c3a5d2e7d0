export { createDisk, type Disk } from './disk.ts';
export {
  type Action,
  compact,
  type ExpectedTurn,
  edit,
  expectedTurns,
  prompt,
  reply,
  type ScriptedCall,
  type ScriptedEdit,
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
