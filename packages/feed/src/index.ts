export * from './client/update.ts';
export { createFeed, type Feed, type FeedOptions, type SubscribeOptions } from './feed.ts';
export type { Subscription } from './subscription.ts';
