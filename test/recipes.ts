import { readFileSync } from 'node:fs';

/** The first code sample under a heading of docs/embedding.md. */
export function recipe(heading: string): string {
  const page = readFileSync(new URL('../docs/embedding.md', import.meta.url), 'utf8');
  return /^```jsx?\r?\n(.*?)^```/ms.exec(page.slice(page.indexOf(`\n## ${heading}`)))[1];
}
