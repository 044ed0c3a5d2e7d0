/** What people call each provider, by id. The server writes its readers' names into the page. */
const NAMES = new Map<string, string>(
  JSON.parse(document.querySelector<HTMLMetaElement>('meta[name="providers"]')?.content ?? '[]'),
);

const FIRST_HUE = 45;
/** Steps of the golden angle keep any number of hues well apart. */
const HUE_STEP = 137.5;

/** What people call a provider. */
export const nameOf = (provider: string): string => NAMES.get(provider) ?? provider;

/** A provider's name, in a colour of its own. */
export function ProviderTag({ provider }: { provider: string }) {
  const hue = FIRST_HUE + HUE_STEP * [...NAMES.keys()].indexOf(provider);
  return (
    <span className="tag" style={{ color: `light-dark(oklch(0.43 0.11 ${hue}), oklch(0.83 0.09 ${hue}))` }}>
      {nameOf(provider)}
    </span>
  );
}
