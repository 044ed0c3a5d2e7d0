/**
 * What can be installed, by its folder in the lab: the npm package, and the release that its cases need.
 * @type {Record<string, [name: string, version: string]>}
 */
export const RELEASES = {
  pi: ['@earendil-works/pi-coding-agent', 'latest'],
  claude: ['@anthropic-ai/claude-code', 'latest'],
  codex: ['@openai/codex', 'latest'],
  'codex-legacy': ['@openai/codex', '0.128.0'],
  opencode1: ['opencode-ai', 'latest'],
  opencode2: ['@opencode/cli', 'latest'],
  kimi: ['@moonshot-ai/kimi-code', 'latest'],
  kimi036: ['@moonshot-ai/kimi-code', '0.36.0'],
  copilot: ['@github/copilot', 'latest'],
  gemini: ['@google/gemini-cli', 'latest'],
  qwen: ['@qwen-code/qwen-code', 'latest'],
  cline: ['cline', 'latest'],
};

/**
 * The npm package of a release.
 * @param {string} release
 */
export function packageName(release) {
  const [name] = RELEASES[release] ?? [];
  if (!name) throw new Error(`There is no release called ${release}. Add it to releases.js.`);
  return name;
}

/** The agents that have an adapter, by provider id. */
export const AGENTS = ['pi', 'claude', 'codex', 'opencode', 'kimi', 'copilot', 'gemini', 'qwen', 'cline'];
