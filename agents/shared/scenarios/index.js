// What any adapter can play. Each scenario continues the recorder's current session.
export * from './common-cases.js';
export * from './conversation.js';
export * from './failures.js';
export * from './steps.js';
export * from './tools.js';
