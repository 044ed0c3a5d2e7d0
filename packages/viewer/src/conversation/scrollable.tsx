// biome-ignore-all lint/a11y/noNoninteractiveTabindex: Safari scrolls by keyboard only what can take the focus
import type { ComponentProps, ReactNode } from 'react';

/** Preformatted text that the keyboard can scroll. */
export const Pre = (props: ComponentProps<'pre'>) => <pre tabIndex={0} {...props} />;

/** A table that the keyboard can scroll. */
export const Table = ({ children }: { children?: ReactNode }) => <table tabIndex={0}>{children}</table>;
