/** What people call each provider, by id. The server writes its readers' names into the page. */
const NAMES = new Map<string, string>(
  JSON.parse(document.querySelector<HTMLMetaElement>('meta[name="providers"]')?.content ?? '[]'),
);

/** Seven hues in three shades, which providers take in their order. Each shade has hues of its own. */
const COLOURS = [0.69, 0.54, 0.81].flatMap((lightness, shade) =>
  [45, 190, 310, 95, 145, 260, 0].map((hue) => `oklch(${lightness} 0.1 ${hue + 130 * shade})`),
);

/** What people call a provider. */
export const nameOf = (provider: string): string => NAMES.get(provider) ?? provider;

/** A provider's own colour, for a swatch or a bar. */
export const colourOf = (provider: string): string | undefined =>
  COLOURS[[...NAMES.keys()].indexOf(provider) % COLOURS.length];

/** A provider's name, beside its colour. */
export const ProviderTag = ({ provider }: { provider: string }) => (
  <span className="tag">
    <i style={{ background: colourOf(provider) }} />
    {nameOf(provider)}
  </span>
);
