export { type Client, createClient, type SessionName } from './client.ts';
export type { SessionList, SessionListStore } from '@turntail/feed/client';
export type { ClientOptions } from './transport.ts';
