// `turntail/client`: what runs in a browser. Nothing here may need Node.
export { activityOf, HistoryError } from '@turntail/core';
export {
  applySessionsUpdate,
  applyUpdate,
  type Connect,
  type Connection,
  type Conversation,
  type ConversationStore,
  createSessionList,
  createStore,
  type LiveStore,
  type ResetReason,
  type SessionList,
  type SessionListStore,
  type SessionsUpdate,
  type SourceState,
  type Status,
  type StoreLimits,
  type StoreOptions,
  type Update,
} from '@turntail/feed/client';
export { type Client, type ClientOptions, createClient, type SessionName } from '@turntail/http/client';
