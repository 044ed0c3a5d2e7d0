/** Says what went wrong, if anything did. A screen reader reads it at once. */
export const Warning = ({ text }: { text?: string }) =>
  text && (
    <p className="warning" role="alert">
      {text}
    </p>
  );
