export { applySessionsUpdate, type SessionEvent, type SessionsUpdate } from '../protocol/sessions-update.ts';
export { applyUpdate, type ResetReason, type SourceState, type Update } from '../protocol/update.ts';
export type { Conversation, Status, StoreLimits } from './conversation.ts';
export { isAlive } from './is-alive.ts';
export type { LiveStore } from './live-store.ts';
export { createSessionList, type ListConnection, type SessionList, type SessionListStore } from './session-list.ts';
export { type SessionNode, sessionTree } from './session-tree.ts';
export { type Connect, type Connection, type ConversationStore, createStore, type StoreOptions } from './store.ts';
