/** File times advance in steps of up to 16 ms, so a write this soon after another may leave the status as it was. */
export const TIME_STEP_MS = 25;

/** Whether a file was written so shortly before a time that a second write might leave its status as it is. */
export const isFreshlyWritten = ({ ctimeMs }: { ctimeMs: number }, now = Date.now()): boolean =>
  Math.abs(now - ctimeMs) < TIME_STEP_MS;

const SAVE_MS = 2000;

/** Whether a file was written so recently that, if it is cut short, it is taken to be in the middle of a save. */
export const mayBeSaving = ({ mtimeMs }: { mtimeMs: number }): boolean => Math.abs(Date.now() - mtimeMs) < SAVE_MS;
