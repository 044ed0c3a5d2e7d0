import type { Element, ElementContent } from 'hast';
import { Component, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkGfm from 'remark-gfm';
import { CodeBlock } from '../code/code.tsx';
import { Pre, Table } from './scrollable.tsx';

const PLUGINS = [remarkGfm, remarkBreaks];

/** No address reaches an attribute unless `Anchor` finds that it is on the web. */
const asWritten = (url: string) => url;

const textIn = (node?: ElementContent): string =>
  node?.type === 'text' ? node.value : node?.type === 'element' ? node.children.map(textIn).join('') : '';

function Fenced({ node }: { node?: Element }) {
  const [code] = node?.children ?? [];
  const language = /language-([\w+#-]+)/.exec(code?.type === 'element' ? String(code.properties.className) : '')?.[1];
  return <CodeBlock text={textIn(node).replace(/\n$/, '')} language={language?.toLowerCase()} />;
}

/** The parser has escaped a link's spaces and accents. A path with a `%` of its own stays as it is. */
function pathOf(href: string): string {
  try {
    return decodeURI(href.replace(/^file:\/\//, ''));
  } catch {
    return href;
  }
}

/** A link to the web. A page cannot open a file, so a link to one shows its path instead. */
function Anchor({ node, href = '', children }: { node?: Element; href?: string; children?: ReactNode }) {
  if (/^(https?:\/\/|mailto:)/i.test(href)) {
    return (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  }
  const path = pathOf(href);
  if (!path || path.startsWith('#') || path === textIn(node)) return children;
  return (
    <>
      {children} <code className="file">{path}</code>
    </>
  );
}

// A reply's headings lie under the session's title, whatever levels the model chose.
const Heading = ({ children }: { children?: ReactNode }) => <h2>{children}</h2>;

const COMPONENTS: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  pre: Fenced,
  table: Table,
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
  a: Anchor,
  img: ({ alt }) => <small className="omitted">Image not loaded: {alt}</small>,
};

/** A reply as elements. HTML in it stays text, and so does a reply that is nested too deeply to parse. */
export class Markdown extends Component<{ text: string }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override render() {
    const { text } = this.props;
    if (this.state.hasFailed) return <Pre>{text}</Pre>;
    return (
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={asWritten}>
        {text}
      </ReactMarkdown>
    );
  }
}
