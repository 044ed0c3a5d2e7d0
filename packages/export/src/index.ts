export { type ExportAllOptions, exportAll } from './all.ts';
export type { DropRow, ExportState } from './changes.ts';
export type { Row } from './json.ts';
export { entryJsonSchema } from './schema.ts';
export { type Export, type ExportOptions, exportSession, FORMATS, type Format } from './session.ts';
