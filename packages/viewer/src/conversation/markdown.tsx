import { Component, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Pre, Table } from './scrollable.tsx';

const PLUGINS = [remarkGfm];

const webOnly = (url: string) => (/^(https?:\/\/|mailto:)/i.test(url) ? url : undefined);

// A reply's headings lie under the session's title, whatever levels the model chose.
const Heading = ({ children }: { children?: ReactNode }) => <h2>{children}</h2>;

const COMPONENTS: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  pre: Pre,
  table: Table,
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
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
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={webOnly}>
        {text}
      </ReactMarkdown>
    );
  }
}
