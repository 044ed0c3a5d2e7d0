import type { Dimension, Spending } from '@turntail/usage';
import { ChevronLeft } from 'lucide-react';
import { useCallback } from 'react';
import { client } from '../client.ts';
import { Figures } from '../figures.tsx';
import { compact, costText, counted, dollars, tokensOf } from '../format.ts';
import { amend, Link, useRoute } from '../route.tsx';
import { Segments } from '../segments.tsx';
import { nameOf } from '../sessions/provider.tsx';
import { useAnswer } from '../use-answer.ts';
import { useNow } from '../use-now.ts';
import { useSetting } from '../use-setting.ts';
import { useTitle } from '../use-title.ts';
import { Warning } from '../warning.tsx';
import { Breakdown } from './breakdown.tsx';
import { DayChart } from './day-chart.tsx';
import { MEASURES } from './measures.ts';

const PERIODS = { '7': '7 days', '30': '30 days', '90': '90 days' };

/** The last days of the reader's own calendar, up to today, as `2026-03-01`. */
function lastDays(count: number): string[] {
  const today = new Date();
  return Array.from({ length: count }, (_, index) =>
    new Date(Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() - count + index + 1))
      .toISOString()
      .slice(0, 10),
  );
}

/** The requests go one after another, since the first reads the stores and the others find that work done. */
async function readUsage(count: number, signal: AbortSignal) {
  const days = lastDays(count);
  const by = (...by: Dimension[]) => client.usage({ by, from: days[0], to: days.at(-1), signal });
  return { days, daily: await by('day', 'provider'), models: await by('model'), projects: await by('cwd') };
}

function figuresOf({ total }: Spending): Record<string, string> {
  const { cacheRead, output = 0 } = total.usage;
  const read = tokensOf(total.usage) - output;
  return {
    Cost: costText(total) ?? 'No price',
    Tokens: compact(tokensOf(total.usage)),
    Requests: total.requests.toLocaleString('en'),
    ...(cacheRead !== undefined && read > 0 && { 'Input from cache': `${Math.round((100 * cacheRead) / read)}%` }),
  };
}

/** What a reader of the figures must know. */
const notesOn = ({ total: { estimatedUsd, unpriced }, caveats }: Spending): string[] => [
  ...(estimatedUsd === undefined
    ? []
    : [`${dollars(estimatedUsd)} is estimated from list prices. A subscription bills otherwise.`]),
  ...(unpriced > 0 ? [`The cost leaves out ${counted(unpriced, 'request')} with no known price.`] : []),
  ...caveats.map(({ message }) => message),
];

/** Cost and tokens by day, by model and by project. It is read again every half minute. */
export function UsagePage() {
  const { days } = useRoute();
  const period = days === '7' || days === '90' ? days : '30';
  const [measureName, setMeasure] = useSetting('measure', ['cost', 'tokens']);
  const measure = MEASURES[measureName];
  const { value, error, retry } = useAnswer(
    useCallback((signal) => readUsage(Number(period), signal), [period]),
    useNow(),
  );
  const problems = new Set(
    value?.daily.problems.map(({ provider, message }) => `Not counted, from ${nameOf(provider)}: ${message}`),
  );
  useTitle('Usage');

  return (
    <main>
      <header className="head">
        <Link to={{}} className="icon back" aria-label="All sessions">
          <ChevronLeft />
        </Link>
        <h1>Usage</h1>
        <Segments label="Period" choices={PERIODS} value={period} onChange={(days) => amend({ days })} />
      </header>
      <section
        className="usage"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        aria-label="Figures"
        aria-busy={!error && value?.days.length !== Number(period)}
      >
        <Warning text={error} onRetry={retry} />
        {[...problems].map((text) => (
          <p className="warning" key={text}>
            {text}
          </p>
        ))}
        {!value && !error && <p className="note">Adding up every session…</p>}
        {value?.daily.total.requests === 0 && (
          <p className="note">No request was made in these {value.days.length} days.</p>
        )}
        {value && value.daily.total.requests > 0 && (
          <>
            <Figures figures={figuresOf(value.daily)} />
            <section className="card">
              <div className="line">
                <h2>By day</h2>
                <Segments
                  label="Measure"
                  choices={{ cost: 'Cost', tokens: 'Tokens' }}
                  value={measureName}
                  onChange={setMeasure}
                />
              </div>
              <DayChart days={value.days} rows={value.daily.rows} measure={measure} />
            </section>
            <div className="pair">
              <Breakdown by="model" rows={value.models.rows} measure={measure} />
              <Breakdown by="cwd" rows={value.projects.rows} measure={measure} />
            </div>
          </>
        )}
        {value &&
          notesOn(value.daily).map((note) => (
            <p className="meta" key={note}>
              {note}
            </p>
          ))}
      </section>
    </main>
  );
}
