// Tooltips that a script draws only while the pointer is on an icon.
import { descendants, hasOwnWords, lineage, visible } from "./dom";
import { iconNames } from "./icons";
import { floats } from "./layers";
import { noteStir } from "./look";
import { isShown, line } from "./text";
import { digest } from "./wants";

let tips = new WeakMap<HTMLElement, string>();
let before = new Map<HTMLElement, string>();

export function tipOf(el: HTMLElement): string | undefined {
  return tips.get(el);
}

export function forgetTips(): void {
  tips = new WeakMap();
  noteStir();
}

function floating(): Map<HTMLElement, string> {
  const shown = descendants(document).filter((el) => hasOwnWords(el) && visible(el) && isShown(el));
  return new Map(shown.filter((el) => lineage(el, 6).some(floats)).map((el) => [el, line(el)]));
}

export function beforeTip(): void {
  before = floating();
}

/** Takes the one text that has come up since beforeTip for el's tooltip, and reports whether any has. */
export function noteTip(el: HTMLElement): boolean {
  const texts = new Set([...floating()].flatMap(([part, words]) => (before.get(part) === words ? [] : words)));
  // Several texts are a menu, whose items do not name the button that opens it.
  tips.set(el, texts.size === 1 ? [...texts].join() : "");
  noteStir();
  return texts.size > 0;
}

/** A digest of how a control's icon is drawn. */
export function iconDigest(el: HTMLElement): string {
  const drawing = [...el.querySelectorAll("path")].map((path) => path.getAttribute("d")).join() + iconNames(el).join();
  return digest(drawing).toString(36);
}
