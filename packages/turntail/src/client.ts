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
  isAlive,
  type ListConnection,
  type LiveStore,
  type ResetReason,
  type SessionEvent,
  type SessionList,
  type SessionListStore,
  type SessionNode,
  type SessionsUpdate,
  type SourceState,
  type Status,
  type StoreLimits,
  type StoreOptions,
  sessionTree,
  type Update,
} from '@turntail/feed/client';
export {
  type Client,
  type ClientOptions,
  createClient,
  type RemoteSessionList,
  type SessionName,
} from '@turntail/http/client';
