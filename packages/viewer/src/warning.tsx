/** Says what went wrong, if anything did, and offers to try again. A screen reader reads it at once. */
export const Warning = ({ text, onRetry }: { text?: string; onRetry?(): void }) =>
  text && (
    <p className="warning" role="alert">
      <span>{text}</span>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </p>
  );
