export type { Conversation, Status, StoreLimits } from './conversation.ts';
export type { LiveStore } from './linked.ts';
export { createSessionList, type SessionList, type SessionListStore } from './session-list.ts';
export { applySessionsUpdate, type SessionsUpdate } from './sessions.ts';
export { type Connect, type Connection, type ConversationStore, createStore, type StoreOptions } from './store.ts';
export * from './update.ts';
