// Puts the server's newer parts into the page. One that has not changed stays, with whatever a person is doing in it.
import { holdButtons } from "./question";

/** What the server last sent for each element, since the element itself changes as it is used. */
const sent = new WeakMap<Element, string>();
for (const el of document.querySelectorAll("[data-part], [data-part=list] > *")) sent.set(el, el.outerHTML);

function replace(old: Element, fresh: Element): void {
  if (sent.get(old) === fresh.outerHTML) return;
  sent.set(fresh, fresh.outerHTML);
  old.replaceWith(fresh);
}

/** Returns the items that are new. */
function updateList(list: Element, fresh: Element[]): Element[] {
  for (const old of [...list.children]) if (!fresh.some((item) => item.id === old.id)) old.remove();
  return fresh.filter((item, index) => {
    const old = list.children[index];
    if (old?.id === item.id) {
      replace(old, item);
      return false;
    }
    sent.set(item, item.outerHTML);
    list.insertBefore(item, old ?? null);
    return true;
  });
}

/** Keys is the field that takes the keys for the site. It gets the focus back from a prompt. */
export function updateParts(html: string, keys: HTMLElement | null): void {
  const wasAsking = document.activeElement?.closest(".asks > *, #bar");
  for (const fresh of new DOMParser().parseFromString(html, "text/html").querySelectorAll("[data-part]")) {
    const part = document.getElementById(fresh.id);
    if (part && part.dataset.part !== "list") replace(part, fresh);
    if (part?.dataset.part !== "list") continue;
    const added = updateList(part, [...fresh.children]).at(-1);
    if (added && part.id === "asks") {
      holdButtons(added);
      added.scrollIntoView({ block: "nearest" });
      added.querySelector<HTMLElement>(".fields :is(input, select, button)")?.focus();
    } else if (added && !added.nextElementSibling) {
      part.scrollTop = part.scrollHeight;
    }
  }
  if (wasAsking && !wasAsking.isConnected && document.activeElement === document.body)
    keys?.focus({ preventScroll: true });
}
