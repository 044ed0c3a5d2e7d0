/** Whether the element that had the focus has been removed or hidden, which leaves a keyboard user nowhere. */
export function isFocusLost(): boolean {
  const { activeElement, body } = document;
  return !activeElement || activeElement === body || !activeElement.checkVisibility({ visibilityProperty: true });
}
