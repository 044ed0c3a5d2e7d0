// Stores repeat their agent's own prompts, which are not ours to publish. Those are found in what the model was sent.
const FEWEST_WORDS = 10;
/** Readers know injected text by how it starts, and by its tags. */
const OPENING = /^\s*(\S+\s+){6}/;
const TAG_ESCAPE_OR_LETTER = /<[^>]*>|\\+(?:u[0-9a-f]{4}|.)|([A-Za-z])/g;

/** @param {{ role?: unknown, type?: unknown }} item */
const isConversation = ({ role, type }) =>
  role === 'assistant' || role === 'tool' || /_(result|output|call)$/.test(typeof type === 'string' ? type : '');
/** @param {string} text */
const escaped = (text) => JSON.stringify(text).slice(1, -1);

/**
 * Sorts the lines of a request into those of responses and tool results, and all others.
 * @param {unknown} value
 * @param {{ conversation: Set<string>, other: Set<string> }} lines
 */
function sortLines(value, lines, side = lines.other) {
  if (typeof value === 'string') for (const line of value.split('\n')) side.add(line);
  else if (value && typeof value === 'object') {
    for (const inner of Object.values(value))
      sortLines(inner, lines, isConversation(value) ? lines.conversation : side);
  }
  return lines;
}

/** @param {string} line */
function masked(line) {
  const [opening = ''] = OPENING.exec(line) ?? [];
  return opening + line.slice(opening.length).replace(TAG_ESCAPE_OR_LETTER, (found, letter) => (letter ? 'x' : found));
}

/**
 * Makes a function that overwrites the agent's sentences in a file with `x`. Lengths stay, so offsets hold.
 * @param {unknown[]} prompts
 * @param {unknown} truth
 * @returns {(bytes: Buffer) => Buffer}
 */
export function maskerOf(prompts, truth) {
  const scripted = JSON.stringify(truth);
  /** @param {string} line */
  const isAgents = (line) =>
    line.trim().split(/ +/).length >= FEWEST_WORDS && !line.includes('CANARY_') && !scripted.includes(escaped(line));
  const { conversation, other } = sortLines(prompts, { conversation: new Set(), other: new Set() });
  // A request for a summary quotes the conversation among the agent's own words.
  const lines = [...other]
    .filter((line) => isAgents(line) && !conversation.has(line))
    .sort((a, b) => b.length - a.length);
  // A store holds them as JSON, and sometimes as JSON inside JSON.
  const spellings = new Set(lines.flatMap((line) => [escaped(line), escaped(escaped(line))]));

  return (bytes) => {
    for (const spelling of spellings) {
      for (let at = bytes.indexOf(spelling); at >= 0; at = bytes.indexOf(spelling, at + 1)) {
        bytes.write(masked(spelling), at);
      }
    }
    return bytes;
  };
}
