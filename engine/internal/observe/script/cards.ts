// Records that are repeated blocks, and not the rows of a table.
import { children, isElement, lineage, parent } from "./dom";
import { isRecordLike } from "./records";
import { isShown, letters } from "./text";
import { skipInside, walk } from "./walk";

export interface Card {
  el: HTMLElement;
  sections: string[];
  stray: boolean;
}

const lasting = (name: string): boolean =>
  /^[a-z_][a-z_-]*$/i.test(name) && !/odd|even|active|selected|first|last|hover|focus|^is-|^has-/.test(name);

/** A selector for el's like: its tag, and the class that most of its peers share. */
export function kindOf(el: HTMLElement, peers: HTMLElement[] = []): string {
  const sharing = (name: string): number => peers.filter((peer) => peer.classList.contains(name)).length;
  const [name] = [...el.classList].filter(lasting).sort((a, b) => sharing(b) - sharing(a));
  return name && 2 * sharing(name) >= peers.length ? `${el.localName}.${name}` : el.localName;
}

/** A selector for the block that holds cards, which reaches up to something that has a name. */
function holderKind(holder: HTMLElement): string {
  const kinds: string[] = [];
  for (const at of lineage(holder, 4)) {
    kinds.unshift(lasting(at.id) ? `#${at.id}` : kindOf(at));
    if (/[#.]|^body$/.test(kinds[0] ?? "")) break;
  }
  return kinds.join(" > ");
}

function eachBlock(
  root: HTMLElement,
  section: string,
  visit: (el: HTMLElement, sections: string[]) => unknown,
  wanted: (el: HTMLElement) => boolean,
): void {
  walk((el, sections) => {
    if (el === root || !wanted(el) || !el.textContent?.trim() || !isShown(el)) return;
    const names = sections();
    return !section || names.some((name) => letters(name).startsWith(letters(section))) ? visit(el, names) : undefined;
  }, root);
}

/** The cards that a selector picks, with the blocks among them that it does not. */
export function cardsAt(selector: string, section: string, root: HTMLElement): Card[] {
  const cards: Card[] = [];
  const holders = new Map<HTMLElement | null, boolean>();
  const holdsCards = (holder: HTMLElement | null): boolean => {
    if (!holders.has(holder))
      holders.set(holder, !!holder && children(holder).some((node) => isElement(node) && node.matches(selector)));
    return holders.get(holder) ?? false;
  };
  const take = (el: HTMLElement, sections: string[]): unknown => {
    const stray = !el.matches(selector);
    if (stray && el.querySelector(selector)) return undefined;
    cards.push({ el, sections, stray });
    return skipInside;
  };
  eachBlock(root, section, take, (el) => holdsCards(parent(el)));
  return cards;
}

/** Selectors for all that could be cards, outermost first. */
export function cardKinds(section: string, root: HTMLElement): string[] {
  const counts = new Map<string, number>();
  const peers = new Map<HTMLElement, HTMLElement[]>();
  const count = (el: HTMLElement): void => {
    const holder = parent(el) as HTMLElement;
    if (!peers.has(holder)) peers.set(holder, children(holder).filter(isElement).slice(0, 50));
    const selector = `${holderKind(holder)} > ${kindOf(
      el,
      peers.get(holder)?.filter((peer) => peer.localName === el.localName),
    )}`;
    counts.set(selector, (counts.get(selector) ?? 0) + (isRecordLike(el) ? 2 : 1));
  };
  eachBlock(
    root,
    section,
    count,
    (el) =>
      !el.matches("body, tr, td, th, thead, tbody, option, script, style") &&
      !el.closest("nav, svg") &&
      (el.matches("a") || getComputedStyle(el).display !== "inline"),
  );
  return [...counts].flatMap(([selector, weight]) => (weight > 1 ? [selector] : [])).slice(0, 150);
}
