export type {
  Action,
  Confidence,
  EventCall,
  Mark,
  Target,
  Touch,
  Trace,
  TraceEvent,
  TraceSession,
  TraceStats,
} from './model.ts';
export { type Stats, stats, type ToolStats } from './stats.ts';
export { type TraceOptions, trace } from './trace.ts';
