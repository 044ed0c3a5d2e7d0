import { useState } from 'react';

/** A choice that this browser keeps. It is the first of `choices` until another is made. */
export function useSetting<const Choice extends string>(name: string, choices: readonly [Choice, ...Choice[]]) {
  const key = `turntail-${name}`;
  const [value, setValue] = useState(
    () => choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0],
  );
  function choose(choice: Choice): void {
    localStorage.setItem(key, choice);
    setValue(choice);
  }
  return [value, choose] as const;
}
