import type { SpendRow } from '@turntail/usage';
import { useState } from 'react';
import { colourOf, nameOf, ProviderTag } from '../sessions/provider.tsx';
import type { Measure } from './measures.ts';

const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const GRID_LINES = [1, 0.5, 0];

/** The first round number, such as 2, 5 or 30, that is no less. Its half is round too. */
function roundUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount));
  return unit * ([1, 2, 3, 4, 5, 6, 8].find((step) => step * unit >= amount) ?? 10);
}

/** A bar for each day, stacked by agent. `rows` are by day and provider. A screen reader gets each day's figures in words. */
export function DayChart({ days, rows, measure }: { days: string[]; rows: SpendRow[]; measure: Measure }) {
  const [pointed, setPointed] = useState<string>();
  const counted = rows.filter((row) => measure.of(row) > 0);
  const bars = days.map((day) => {
    const parts = counted
      .filter((row) => row.day === day)
      .map((row) => ({ provider: row.provider ?? '', amount: measure.of(row) }));
    const sum = parts.reduce((total, { amount }) => total + amount, 0);
    const shares = parts.map(({ provider, amount }) => `${nameOf(provider)} ${measure.text(amount)}`).join(', ');
    const words = `${DAY.format(new Date(day))}: ${measure.text(sum)}${parts.length > 1 ? ` (${shares})` : ''}`;
    return { day, parts, sum, words };
  });
  const top = roundUp(Math.max(...bars.map(({ sum }) => sum)) || 1);
  const ticks = [days[0], days[days.length >> 1], days.at(-1)];

  return (
    <div className="chart">
      <div className="scale meta" aria-hidden>
        {GRID_LINES.map((share) => (
          <span key={share}>{measure.text(top * share).replace(/\.00$/, '')}</span>
        ))}
      </div>
      <ol aria-label="Days" onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setPointed(undefined)}>
        {bars.map(({ day, parts, words }) => (
          <li key={day} data-pointed={day === pointed} onPointerEnter={() => setPointed(day)}>
            <span className="unseen">{words}</span>
            {parts.map(({ provider, amount }) => (
              <i key={provider} style={{ height: `${(100 * amount) / top}%`, background: colourOf(provider) }} />
            ))}
          </li>
        ))}
      </ol>
      <div className="ticks meta" aria-hidden>
        {ticks.map((day) => day && <span key={day}>{DAY.format(new Date(day))}</span>)}
      </div>
      <p className="key meta">
        {[...new Set(counted.map(({ provider = '' }) => provider))].sort().map((provider) => (
          <ProviderTag key={provider} provider={provider} />
        ))}
      </p>
      <p className="readout meta" aria-hidden>
        {(bars.find(({ day }) => day === pointed) ?? bars.at(-1))?.words}
      </p>
    </div>
  );
}
