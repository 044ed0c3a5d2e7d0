export type { Authorize } from './access.ts';
export { createHandler, type Handler, type HandlerOptions } from './handler.ts';
