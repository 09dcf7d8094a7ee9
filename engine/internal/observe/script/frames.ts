// The frames of other origins. Each has a script of its own, and this one knows where they are.
import { type Box, hitAt, toViewport, visible } from "./dom";
import { dialogOf } from "./layers";
import { isShown } from "./text";
import { type Aim, behindModal, coveredBy, type Point } from "./ticket";
import { walk } from "./walk";

const owners = new Map<HTMLElement, string>();

export function noteOwner(el: HTMLElement, id: string): void {
  owners.set(el, id);
}

export interface Frame {
  id: string;
  sections: string[];
  inDialog: boolean;
  box: Box;
}

/** Where a frame's own viewport lies in this one. */
function inner(el: HTMLElement): Box {
  const [outer, style] = [el.getBoundingClientRect(), getComputedStyle(el)];
  return toViewport(el, {
    x: outer.x + el.clientLeft + Number.parseFloat(style.paddingLeft),
    y: outer.y + el.clientTop + Number.parseFloat(style.paddingTop),
    width: el.clientWidth,
    height: el.clientHeight,
  });
}

/** Lists those that are on show. */
export function frames(): Frame[] {
  const found: Frame[] = [];
  if (owners.size === 0) return found;
  walk((el, sections) => {
    const id = owners.get(el);
    if (id && visible(el) && isShown(el))
      found.push({ id, sections: [el.title, ...sections()].filter(Boolean), inDialog: !!dialogOf(el), box: inner(el) });
  });
  return found;
}

/** Moves a point of a frame into this viewport, unless the pointer would not reach the frame there. */
export function through(id: string, point: Point): Aim {
  const el = [...owners].findLast(([owner, known]) => known === id && owner.isConnected)?.[0];
  if (!el) return { refusal: "it has left the page" };
  const [box, offset] = [inner(el), toViewport(el, new DOMRect())];
  const [x, y] = [box.x + point.x, box.y + point.y];
  const hit = hitAt(el.ownerDocument, { x: x - offset.x, y: y - offset.y });
  return behindModal(el) ?? (hit === el ? { x, y, box } : coveredBy(hit, el));
}
