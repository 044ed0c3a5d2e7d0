// Finds common credentials in a text. A tool can print anything, so every rule takes time linear in the text's length.
// Each has the same shape: a start of bounded length, then a run of one class of characters, with nothing after it that could
// fail. So an attempt either gives up within a bounded distance, or succeeds and uses up all that it read.

const REDACTED = '[redacted]';

const ALPHANUMERIC = '[A-Za-z0-9]';
const URL_SAFE = String.raw`[\w-]`;
const DOTTED = String.raw`[\w.-]`;
const ANY_TOKEN = String.raw`[\w.~+/=-]`;

/** At least so many characters of a class. Written as `{n,}`, it would overflow V8's stack on a run of megabytes. */
const run = (characters: string, least: number): string => `${characters}{${least}}${characters}*`;

/** Credentials that their issuers mark with a prefix. */
const TOKENS: [prefix: string, characters: string, least: number][] = [
  ['sk-(?:ant|proj|svcacct|admin|or|kimi)-', URL_SAFE, 20], // Anthropic, OpenAI, OpenRouter, Kimi
  ['sk-', ALPHANUMERIC, 32], // OpenAI's older keys, and the many services that copy them
  ['(?:gsk_|xai-|pplx-|hf_|r8_)', ALPHANUMERIC, 30], // Groq, xAI, Perplexity, Hugging Face, Replicate
  ['gh[pousr]_', URL_SAFE, 30], // GitHub
  ['github_pat_', URL_SAFE, 30],
  ['gl(?:pat|ptt|rt|dt)-', DOTTED, 20], // GitLab
  ['npm_', ALPHANUMERIC, 36],
  ['pypi-AgE', URL_SAFE, 40],
  ['dckr_pat_', URL_SAFE, 20], // Docker Hub
  ['(?:AKIA|ASIA)', '[A-Z0-9]', 16], // AWS
  ['AIza', URL_SAFE, 35], // Google
  ['GOCSPX-', URL_SAFE, 20],
  [String.raw`ya29\.`, DOTTED, 20],
  ['do[opr]_v1_', ALPHANUMERIC, 64], // DigitalOcean
  [String.raw`hv[sb]\.`, URL_SAFE, 24], // Vault
  ['(?:xox[abeprs]|xapp)-', URL_SAFE, 20], // Slack
  [String.raw`hooks\.slack\.com/services/`, String.raw`[\w/]`, 24],
  ['(?:[sr]k_(?:live|test)|whsec)_', ALPHANUMERIC, 20], // Stripe
  [String.raw`SG\.[\w-]{22}\.`, URL_SAFE, 40], // SendGrid
  ['AGE-SECRET-KEY-1', ALPHANUMERIC, 58],
];

/** Not inside a word. A letter or digit that ends an escape does not count: `\n` in JSON, `%3D`, or a terminal's colour. */
const WORD_START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\x1b\[[\d;]{0,16}m)`;
const SECRET_NAME = '(?:SECRET|TOKEN|PASSWORD|PASSWD|(?:API|ACCESS|ACCOUNT|SECRET|PRIVATE)[_-]?KEY)';
/** A quote, which is escaped where JSON lies inside a string. */
const QUOTE = String.raw`(?:\\?["'])?`;

interface Rule {
  /** Its first group is kept, and its second is the secret. */
  pattern: RegExp;
  /** For a pattern that other things match too. */
  isSecret?(value: string): boolean;
}

const rule = (kept: string, secret: string, flags = '', isSecret?: Rule['isSecret']): Rule => ({
  pattern: new RegExp(`(${kept})(${secret})`, `g${flags}`),
  isSecret,
});

/** Tells a random value from a word, a number, or code such as `process.env.S3_TOKEN`. */
const looksRandom = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value) && !/^[a-z_]+\./i.test(value);

const RULES: Rule[] = [
  rule(WORD_START, TOKENS.map(([prefix, characters, least]) => prefix + run(characters, least)).join('|')),
  // A JSON Web Token: its header and its claims both start with `{"` in base64.
  rule('', `eyJ${run(DOTTED, 20)}`, '', (value) => value.includes('.eyJ')),
  rule(`authorization${QUOTE}[:=] ?${QUOTE}(?:bearer|basic|token) `, run(ANY_TOKEN, 8), 'i'),
  rule('Bearer ', run(ANY_TOKEN, 20), '', looksRandom),
  // The password in a URL. Its length is bounded, since an `@` must follow it.
  rule(String.raw`://[^\s:/@]{0,128}:`, String.raw`[^\s/"'$<{][^\s/"']{0,255}(?=@)`),
  // An environment variable, unless its value is another variable or a placeholder.
  rule(`${SECRET_NAME}=${QUOTE}(?![$<{=])`, run(String.raw`[^\s"'\x60\\]`, 6)),
  // A field or an assignment, in any language.
  rule(`${SECRET_NAME}${QUOTE} {0,16}(?::=|=>|[:=]) {0,16}${QUOTE}`, run(ANY_TOKEN, 16), 'i', looksRandom),
];

const KEY_MARKER = /(-----(?:BEGIN|END) [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----)/;
const KEY_LINE = new RegExp(run('[A-Za-z0-9+/=]', 40), 'g');

/** Removes all between a private key's two markers. Where an output shows only one, it removes the base64 on the key's side. */
function redactPrivateKeys(text: string): string {
  // The markers get the odd places.
  const pieces = text.split(KEY_MARKER);
  const cleaned = pieces.map((piece, index) => {
    if (index % 2 === 1) return piece;
    const followsBegin = pieces[index - 1]?.startsWith('-----BEGIN');
    const precedesEnd = pieces[index + 1]?.startsWith('-----END');
    if (followsBegin && precedesEnd) return REDACTED;
    return followsBegin || precedesEnd ? piece.replace(KEY_LINE, REDACTED) : piece;
  });
  return cleaned.join('');
}

/**
 * Replaces common API keys, tokens, passwords and private keys with `[redacted]`. Pass it to a reader as `redact`.
 * It is best effort: a secret with no known prefix, and no telling name in the same string, stays.
 */
export function redactSecrets(text: string): string {
  return RULES.reduce(
    (rest, { pattern, isSecret = () => true }) =>
      rest.replace(pattern, (whole, kept: string, value: string) => (isSecret(value) ? kept + REDACTED : whole)),
    redactPrivateKeys(text),
  );
}
