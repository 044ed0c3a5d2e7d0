import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { redactSecrets } from '../src/secrets.ts';

// Every credential is put together here, so that no scanner takes this file for a leak.
const random = (length) => 'Zq7Xw2Lm9Kd4'.repeat(10).slice(0, length);
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const { privateKey, publicKey } = generateKeyPairSync('ec', {
  namedCurve: 'P-256',
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  publicKeyEncoding: { type: 'spki', format: 'pem' },
});
const [BEGIN, ...BODY] = privateKey.trim().split('\n');
const END = BODY.pop();

const TOKENS = [
  ...['sk-ant-api03-', 'sk-proj-', 'sk-or-v1-', 'sk-', 'gsk_', 'xai-', 'hf_', 'ghp_', 'ghs_', 'github_pat_11A_'],
  ...['glpat-', 'npm_', 'pypi-AgE', 'dckr_pat_', 'AIza', 'GOCSPX-', 'ya29.', 'dop_v1_', 'hvs.', 'xoxb-12-', 'whsec_'],
  ...['sk_live_', `SG.${random(22)}.`, 'hooks.slack.com/services/T0/B0/', 'AGE-SECRET-KEY-1'],
].map((prefix) => prefix + random(64));

test.each([
  ...TOKENS,
  `AKIA${random(16).toUpperCase()}`,
  `${base64({ alg: 'HS256' })}.${base64({ sub: 'a' })}.${random(43)}`,
])('removes %s wherever it starts a word', (token) => {
  for (const before of ['', 'Use ', '"', 'KEY_', 'line\\n', 'key%3D', '\x1b[1;32m']) {
    expect(redactSecrets(`${before}${token}, then`)).toBe(`${before}[redacted], then`);
  }
});

test.each([
  ['curl -H "Authorization: Basic #" x', 'dXNlcjpwYXNz'],
  ['{"authorization":"bearer #"}', 'opensesame'],
  ['send Bearer # along', random(24)],
  ['postgres://shop:#@db:5432/shop', 'p@ss:word'],
  ['redis://:#@cache', 'hunter2'],
  ['DB_PASSWORD=#\r\nPORT=80', 'hunter!'],
  ['export API_KEY="#"', 'opensesame'],
  ['aws_secret_access_key = #', `${random(20)}/${random(19)}`],
  ['{\\"apiKey\\": \\"#\\"}', random(16)],
  ['AccountKey=#;EndpointSuffix=x', `${random(86)}==`],
])('removes the value in %j', (text, secret) => {
  expect(redactSecrets(text.replace('#', secret))).toBe(text.replace('#', '[redacted]'));
});

test.each([
  ['as a file has it', privateKey],
  ['with CRLF', privateKey.replaceAll('\n', '\r\n')],
  ['in JSON', JSON.stringify({ private_key: privateKey })],
  ['with line numbers', privateKey.replace(/^/gm, '   12\t')],
  ['twice', privateKey + privateKey],
  ['of OpenSSH', privateKey.replaceAll('PRIVATE', 'OPENSSH PRIVATE')],
  ['of PGP', privateKey.replaceAll('PRIVATE KEY', 'PGP PRIVATE KEY BLOCK')],
  ['cut short', [BEGIN, ...BODY].join('\n')],
  ['without its start', [...BODY, END].join('\n')],
])('removes a private key %s', (_name, key) => {
  const redacted = redactSecrets(`Before\n${key}\nAfter`);
  for (const line of BODY) expect(redacted).not.toContain(line.slice(0, 12));
  expect(redacted).toMatch(/^Before\n.*\[redacted\].*\nAfter$/s);
});

test.each([
  publicKey,
  'commit 8944dd6a1c5e4b7f9d2e3a6b8c0d1e2f3a4b5c6d, session 019a2c92-baaa-729d-be34-675a43ce56a1',
  `task-${random(40)} and sk-learn-is-not-installed-in-this-environment`,
  'const token = process.env.S3_SESSION_TOKEN; password: string; max_tokens: 1000000000000000000',
  'API_KEY=$OTHER_KEY TOKEN=<your token> PASSWORD="" if (TOKEN===undefined) x',
  'http://localhost:3000/@vite/client and git@example.com:shop/cart.git',
  `Bearer authentication-is-described-below ${base64({ a: 'cursor and no token' })}`,
])('leaves %j alone', (text) => expect(redactSecrets(text)).toBe(text));

// A rule that read on from each of these starts to the text's end would take hours.
test.each(['eyJ', 'sk-', '://a:', 'TOKEN ', 'token=a.', 'Bearer ', `${BEGIN}\n`, `${END}\n`, '\x1b[1'])(
  'gets through a megabyte of %j that holds no secret',
  (start) => {
    const text = start.repeat(2 ** 20 / start.length);
    expect(redactSecrets(text) === text).toBe(true);
  },
);

test('removes a token of many megabytes', () => {
  expect(redactSecrets(`ghp_${'a'.repeat(2 ** 24)} ends`)).toBe('[redacted] ends');
});
