import type { SpendRow } from '@turntail/usage';
import { useState } from 'react';
import { compact, costText, projectOf, tokensOf } from '../format.ts';
import type { Measure } from './measures.ts';

const ROWS_AT_FIRST = 8;
const NAMES = { model: 'Model', cwd: 'Project' };

/** Tokens and cost by model or by project, largest first. */
export function Breakdown({ by, rows, measure }: { by: keyof typeof NAMES; rows: SpendRow[]; measure: Measure }) {
  const [isWhole, setWhole] = useState(false);
  const sorted = rows.toSorted((a, b) => measure.of(b) - measure.of(a));
  const most = (sorted[0] && measure.of(sorted[0])) || 1;
  // Two directories of one name are told apart by their paths.
  const nameOf = ({ model, cwd }: SpendRow) =>
    cwd
      ? rows.some((other) => other.cwd && other.cwd !== cwd && projectOf(other.cwd) === projectOf(cwd))
        ? cwd
        : projectOf(cwd)
      : model;
  return (
    <section className="card">
      <table aria-label={`By ${NAMES[by].toLowerCase()}`}>
        <thead>
          <tr>
            <th>{NAMES[by]}</th>
            <th>Tokens</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {(isWhole ? sorted : sorted.slice(0, ROWS_AT_FIRST)).map((row) => (
            <tr key={row[by] ?? ''}>
              <th scope="row" title={row[by]}>
                {nameOf(row) ?? 'Not recorded'}
                <progress aria-hidden value={measure.of(row)} max={most} />
              </th>
              <td>{compact(tokensOf(row.usage))}</td>
              <td>{costText(row) ?? 'No price'}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > ROWS_AT_FIRST && (
        <button type="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show all ${rows.length}`}
        </button>
      )}
    </section>
  );
}
