export { installExtension, removeExtension } from './install.ts';
export { defaultAgentFolder } from './socket-file.ts';
export { withLive } from './with-live.ts';
