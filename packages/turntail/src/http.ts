// `turntail/http`: the read-only routes, for any server that speaks the Fetch API, and for Node's own.
export {
  type Authorize,
  createHandler,
  type Handler,
  type HandlerLimits,
  type HandlerOptions,
  toNodeListener,
} from '@turntail/http';
