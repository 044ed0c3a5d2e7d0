import { Component } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

const PLUGINS = [remarkGfm];

const webOnly = (url: string) => (/^(https?:\/\/|mailto:)/i.test(url) ? url : undefined);

const COMPONENTS: Components = {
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
    if (this.state.hasFailed) return <pre>{text}</pre>;
    return (
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={webOnly}>
        {text}
      </ReactMarkdown>
    );
  }
}
