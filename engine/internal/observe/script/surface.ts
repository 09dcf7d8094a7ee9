// What a person sees and clicks in the place of a field that is not drawn itself.
import { classOf, is, lineage, parent, visible } from "./dom";
import { isShown } from "./text";

/** What a person would click to reach el, or null if el is not on show. */
export function surface(el: HTMLElement): HTMLElement | null {
  const editor = editorOf(el);
  if (editor) return editor;
  if (is(el, "select")) return visible(el) && el.getAttribute("aria-hidden") !== "true" ? el : facadeOf(el);
  if (visible(el)) return el;
  if (!is(el, "input")) return null;
  const outer = parent(el);
  // The search field of a custom list is often transparent, or as narrow as its text.
  if (el.matches("[role=combobox], [aria-autocomplete], [type=range]"))
    return el.checkVisibility({ visibilityProperty: true }) ? (lineage(outer, 3).find(visible) ?? null) : null;
  if (!["checkbox", "radio", "file"].includes(el.type)) return null;
  const drawn = [...(el.labels ?? [])].find(visible);
  if (drawn) return drawn;
  if (el.type === "file") return outer && visible(outer) ? outer : null;
  return outer && visible(outer) && el.checkVisibility({ visibilityProperty: true }) ? el : null;
}

/** The widget that a script has drawn around or beside a native list that it hides. */
function facadeOf(list: HTMLSelectElement): HTMLElement | null {
  const isWidget = (el: Element | null, named: RegExp): el is HTMLElement =>
    !!el &&
    !el.matches("select, label") &&
    visible(el) &&
    (named.test(classOf(el)) || el.matches("[role=combobox]")) &&
    ![...el.querySelectorAll("select")].some((other) => other !== list);
  const [after, outer] = [list.nextElementSibling, parent(list)];
  if (isWidget(after, /select|dropdown|chosen|combo|picker|ts-wrapper/i)) return after;
  return isWidget(outer, /select|dropdown|choices|combo/i) ? outer : null;
}

/** The block in which a code editor draws its text, if el is the unseen field through which it takes input. */
export function editorOf(el: HTMLElement): HTMLElement | null {
  const drawsItself = !!(el as { editContext?: unknown }).editContext;
  if ((!is(el, "textarea") && !drawsItself) || !el.checkVisibility({ visibilityProperty: true })) return null;
  const { width, height } = el.getBoundingClientRect();
  if (!drawsItself && width > 30 && height > 8 && isShown(el)) return null;
  // Pages also keep unseen text areas to measure text, or to copy it.
  if (el.matches("[aria-hidden=true], [tabindex='-1']")) return null;
  const blocks = lineage(parent(el), 3).filter((at) => visible(at) && at.offsetWidth > 60 && at.offsetHeight > 15);
  return blocks.find((at) => /edit|code/i.test(classOf(at) + at.id)) ?? (drawsItself ? (blocks[0] ?? el) : null);
}
