// Cursor keeps rules, attachments and other context in fields of their own, so a bubble's text needs no rules by wording.
import type { Bubble } from './records.ts';

/** Whether Cursor wrote a bubble in the person's name, as when a background task ends or a plan is started. */
export const isInjected = ({ isSimulatedMsg }: Bubble): boolean => isSimulatedMsg === true;
