// The desktop app has the model end replies with lines such as `::git-commit{cwd="…"}`, which the app draws as buttons.

/** A line of directives. Codex's terminal also removes the `git-` ones that follow text on their line. */
const DIRECTIVE_START = /(?:^[ \t]*:{2,3}([a-z][\w-]*)|[ \t]::git-[a-z-]+)\{(?=[\w-]+=|\})/;
const ATTRIBUTE = /\s*([\w-]+)=(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'([^']*)'|([^\s}]+))/gy;
/** Marks the part of a reply that answers one of the person's annotations. */
const ANNOTATION = /:codex-annotation\{index="\d+"\}/g;
const FENCE = /^\s*(`{3,}|~{3,})/;
/** The memories that a reply drew on, listed for the app. */
const CITATION = { opening: '\n<oai-mem-citation>', closing: '</oai-mem-citation>' };

/** A reply as the person read it. A directive inside a block of code is an example, and is kept. */
export function withoutDirectives(reply: string): string {
  const text = withoutCitation(reply);
  if (!text.includes('::') && !text.includes(':codex-')) return text;

  const shown: string[] = [];
  let openFence: string | undefined;
  for (const line of text.split('\n')) {
    const fence = FENCE.exec(line)?.[1];
    const visible = openFence ? line : visiblePart(line);
    if (visible || !line) shown.push(visible);
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence)) openFence = undefined;
  }
  const result = shown.join('\n');
  return result === text ? text : result.trimEnd();
}

function withoutCitation(text: string): string {
  const start = text.trimEnd().endsWith(CITATION.closing) ? text.lastIndexOf(CITATION.opening) : -1;
  return start < 0 ? text : text.slice(0, start).trimEnd();
}

function visiblePart(whole: string): string {
  const line = whole.replace(ANNOTATION, '');
  const directive = line.trimEnd().endsWith('}') ? DIRECTIVE_START.exec(line) : null;
  if (!directive) return line;
  if (directive[1] === 'code-comment') return reviewComment(line.slice(directive[0].length)) ?? line;
  return line.slice(0, directive.index).trimEnd();
}

/** A review's comment is part of the answer, so it is rewritten as an item of a list. */
function reviewComment(attributes: string): string | undefined {
  const values = new Map<string | undefined, string | undefined>();
  for (const [, name, doubleQuoted, singleQuoted, bare] of attributes.matchAll(ATTRIBUTE)) {
    values.set(name, doubleQuoted?.replaceAll('\\"', '"') ?? singleQuoted ?? bare);
  }
  const [title, body, file, line] = ['title', 'body', 'file', 'start'].map((name) => values.get(name));
  return title && body ? findingText({ title, body, file, line }) : undefined;
}

/** One finding of a review, as an item of a Markdown list. */
export function findingText(finding: { title: string; body: string; file?: string; line?: string | number }): string {
  const { title, body, file, line } = finding;
  const place = file ? ` (${line ? `${file}:${line}` : file})` : '';
  return `- ${title}${place}\n  ${body}`;
}
