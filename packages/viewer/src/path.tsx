/** A path that loses its start where it does not fit, since its end says most. */
export const Path = ({ path }: { path?: string }) => (
  <span className="clip path" title={path}>
    <bdi dir="ltr">{path}</bdi>
  </span>
);
