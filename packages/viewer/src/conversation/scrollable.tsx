// biome-ignore-all lint/a11y/noNoninteractiveTabindex: Safari scrolls by keyboard only what can take the focus
import type { ReactNode } from 'react';

/** Preformatted text that the keyboard can scroll. */
export const Pre = ({ children }: { children?: ReactNode }) => <pre tabIndex={0}>{children}</pre>;

/** A table that the keyboard can scroll. */
export const Table = ({ children }: { children?: ReactNode }) => <table tabIndex={0}>{children}</table>;
