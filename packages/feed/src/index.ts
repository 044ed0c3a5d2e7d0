export type * from './api.ts';
export { applySessionsUpdate, type SessionsUpdate } from './client/sessions.ts';
export * from './client/update.ts';
export { createFeed } from './feed.ts';
export type { Fence } from './fence.ts';
export type { FeedLimits } from './limits.ts';
