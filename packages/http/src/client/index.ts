export { type Client, createClient, type SessionName } from './client.ts';
export type { SessionList, SessionListStore } from './session-list.ts';
export type { ClientOptions } from './transport.ts';
