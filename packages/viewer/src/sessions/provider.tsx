const PROVIDERS: Record<string, [name: string, hue: number]> = {
  antigravity: ['Antigravity', 230],
  claude: ['Claude Code', 45],
  codex: ['Codex', 265],
  cursor: ['Cursor', 205],
  dsh: ['DeepSeek Harness', 250],
  hermes: ['Hermes', 85],
  kimi: ['Kimi Code', 350],
  omo: ['Oh My OpenCode', 125],
  omp: ['Oh My Pi', 325],
  opencode: ['OpenCode', 150],
  pi: ['Pi', 300],
  qoder: ['Qoder', 170],
  t3: ['T3 Code', 15],
};

/** What people call a provider. */
export const nameOf = (provider: string): string => PROVIDERS[provider]?.[0] ?? provider;

/** A provider's name, in a colour of its own. */
export function ProviderTag({ provider }: { provider: string }) {
  const hue = PROVIDERS[provider]?.[1] ?? 185;
  return (
    <span className="tag" style={{ color: `light-dark(oklch(0.43 0.11 ${hue}), oklch(0.83 0.09 ${hue}))` }}>
      {nameOf(provider)}
    </span>
  );
}
