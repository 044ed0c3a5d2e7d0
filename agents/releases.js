/** What can be installed, by its folder in the lab: the npm package, and the release that its cases need. */
export const RELEASES = {
  pi: ['@earendil-works/pi-coding-agent', 'latest'],
  claude: ['@anthropic-ai/claude-code', 'latest'],
  codex: ['@openai/codex', 'latest'],
  'codex-legacy': ['@openai/codex', '0.128.0'],
  opencode1: ['opencode-ai', 'latest'],
  opencode2: ['@opencode/cli', 'latest'],
  kimi: ['@moonshot-ai/kimi-code', 'latest'],
  kimi036: ['@moonshot-ai/kimi-code', '0.36.0'],
};

/** The agents that have a recorder, by provider id. */
export const AGENTS = ['pi', 'claude', 'codex', 'opencode', 'kimi'];
