/** A click that was aimed at what was there before must not answer the question that has just taken its place. */
export function holdButtons(part: Element): void {
  for (const button of part.querySelectorAll<HTMLButtonElement>(".question button")) {
    button.disabled = true;
    setTimeout(() => button.removeAttribute("disabled"), 800);
  }
}
