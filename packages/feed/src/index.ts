export type {
  Feed,
  FeedOptions,
  SessionsOptions,
  SessionsSubscription,
  SubscribeOptions,
  Subscription,
} from './api.ts';
export type { Fence } from './detect/fence.ts';
export { createFeed } from './feed.ts';
export type { FeedLimits } from './limits.ts';
export { applySessionsUpdate, type SessionEvent, type SessionsUpdate } from './protocol/sessions-update.ts';
export { applyUpdate, type ResetReason, type SourceState, type Update } from './protocol/update.ts';
