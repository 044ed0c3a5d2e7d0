export type { Authorize } from './access.ts';
export type { HandlerLimits } from './connections.ts';
export { createHandler, type Handler, type HandlerOptions } from './handler.ts';
export { toNodeListener } from './node-listener.ts';
