// `turntail/http`: the read-only routes, for any server that speaks the Fetch API.
export { type Authorize, createHandler, type Handler, type HandlerOptions } from '@turntail/http';
