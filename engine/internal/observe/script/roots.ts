// The trees that make up a page besides its document: shadow roots, closed ones too, and the documents of frames.
import { shadowEvent } from "./events";

const closed = new WeakMap<Node, ShadowRoot>();
const watched = new WeakSet<Node>();
const trees = new Set<WeakRef<Node>>();
let observer: MutationObserver | undefined;

/** Reports changes in root from now on. An observer does not see into the trees that its own holds. */
export function watch<T extends Node>(root: T): T {
  if (!watched.has(root)) {
    watched.add(root);
    trees.add(new WeakRef(root));
    observer?.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }
  return root;
}

/** Whether the walks so far have met no tree but the document. */
export const isOneTree = (): boolean => trees.size === 1;

/** The animations of all trees that are known. A document does not list those in its shadow roots. */
export function animations(): Animation[] {
  return [...trees].flatMap((tree) => {
    const root = tree.deref() as Document | ShadowRoot | undefined;
    if (!root) trees.delete(tree);
    return root?.isConnected ? root.getAnimations() : [];
  });
}

export function noteRoot(root: ShadowRoot): void {
  if (root.mode === "closed") closed.set(root.host, root);
  watch(root);
}

export function shadowOf(node: Node): ShadowRoot | null {
  const open = (node as Element).shadowRoot;
  return open ? watch(open) : (closed.get(node) ?? null);
}

/** The slot that shows node. The DOM does not tell if that is in a closed root. */
export function slotOf(node: Node): HTMLSlotElement | null {
  const root = node.parentNode && closed.get(node.parentNode);
  if (!root) return (node as Element).assignedSlot;
  return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? null;
}

export function watchRoots(changed: (changes: MutationRecord[]) => void): void {
  observer = new MutationObserver(changed);
  watch(document);
  let marker: Node | null = null;
  addEventListener(shadowEvent, (event) => {
    const root = marker?.parentNode as ShadowRoot | null | undefined;
    if (root?.host) noteRoot(root);
    marker = (event as FocusEvent).relatedTarget as Node | null;
  });
}
