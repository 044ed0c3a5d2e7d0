// Texts that every large session has once, by which answers are checked.

/** The last entry. */
export const LAST_REPLY = 'That is all.';

/** A word in the first prompt. */
export const EARLY_WORD = 'zanzibar';

/** The prompt that follows the first stretch of turns, which are the same as the last. */
export const DEEP_PROMPT = 'Timbuktu, then.';
