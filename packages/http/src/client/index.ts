export type { SessionList, SessionListStore } from '@turntail/feed/client';
export { type Client, createClient, type RemoteSessionList, type SessionName } from './client.ts';
export type { ClientOptions } from './transport.ts';
