// A page hears of scrolling, of new sizes and of what has come into view only when it is next drawn.
import { noteStir } from "./look";

let owed = true;

export function needFrame(): void {
  owed = true;
  noteStir();
}

export const needsFrame = (): boolean => owed;

export function nextFrame(): Promise<void> {
  return new Promise((resolve) =>
    requestAnimationFrame(() => {
      owed = false;
      resolve();
    }),
  );
}

/** Text that is inserted into a field is left out. The page's own world asks for a frame if the page would notice one. */
export function watchInput(): void {
  for (const type of ["pointermove", "pointerdown", "scroll", "load"]) addEventListener(type, needFrame, true);
  addEventListener("keydown", (event) => event.key !== "Unidentified" && needFrame(), true);
}
