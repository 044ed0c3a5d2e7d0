interface Props<Name extends string> {
  label: string;
  /** What each choice is called. */
  choices: Record<Name, string>;
  value: Name;
  isDisabled?(name: Name): boolean;
  onChange(name: Name): void;
}

/** A row of buttons, of which one is pressed. */
export const Segments = <Name extends string>({ label, choices, value, isDisabled, onChange }: Props<Name>) => (
  <fieldset className="segments" aria-label={label}>
    {(Object.keys(choices) as Name[]).map((name) => (
      <button
        type="button"
        key={name}
        disabled={isDisabled?.(name)}
        aria-pressed={name === value}
        onClick={() => onChange(name)}
      >
        {choices[name]}
      </button>
    ))}
  </fieldset>
);
