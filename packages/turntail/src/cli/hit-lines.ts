// Search hits laid out for a terminal.
import { type Hit, type MatchMode, patternOf } from '@turntail/search';
import { truncate, widthOf } from './columns.ts';
import { renderHeading } from './render.ts';
import { plainLine, type Terminal } from './terminal.ts';

/** How much of a line may precede the match, when the excerpt does not fit. */
const LEAD_SHARE = 1 / 3;

/** Swedish writes a time as ISO 8601 does, with a space for the T. */
const localTime = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'short' });

/** Makes a function that renders each hit in turn, with a heading above the first of each session. */
export function hitRenderer(query: string, match: MatchMode, out: Terminal): (hit: Hit) => string {
  const { paint } = out;
  const pattern = new RegExp(patternOf(plainLine(query), match), 'giu');
  let previous: Hit | undefined;

  function excerptLine(hit: Hit, columns: number): string {
    const excerpt = plainLine(hit.excerpt);
    const start = Math.max(0, excerpt.search(pattern));
    const rest = excerpt.slice(start);
    const lead = truncate(
      excerpt.slice(0, start),
      Math.max(Math.floor(columns * LEAD_SHARE), columns - widthOf(rest)),
      'start',
    );
    return truncate(lead + rest, columns).replace(pattern, (text) => paint.bold(paint.yellow(text)));
  }

  return (hit) => {
    const lines: string[] = [];
    if (hit.session !== previous?.session || hit.provider !== previous.provider) {
      if (previous) lines.push('');
      lines.push(...renderHeading({ ...hit, id: hit.session }, paint));
    }
    previous = hit;
    const facts = [hit.timestamp && localTime.format(new Date(hit.timestamp)), hit.role, plainLine(hit.entry)];
    lines.push(`  ${paint.dim(facts.filter(Boolean).join('  '))}`, `    ${excerptLine(hit, out.width - 4)}`);
    return lines.join('\n');
  };
}
