export type { Conversation, Status, StoreLimits } from './conversation.ts';
export { applySessionsUpdate, type SessionsUpdate } from './sessions.ts';
export { type Connect, type Connection, type ConversationStore, createStore, type StoreOptions } from './store.ts';
export * from './update.ts';
