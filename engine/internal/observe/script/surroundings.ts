import { formOf } from "./controls";
import { closest, contains, focused } from "./dom";
import { picked } from "./rows";
import { shownValue, text } from "./text";
import { ticketElement } from "./ticket";
import { headings, walk } from "./walk";

/**
 * What is shown around the control in use: in its form, in its dialog, and in the page's
 * headings outside the list. It is null if the control is in the record that was picked.
 */
export function surroundings(): Record<string, string> | null {
  const control = ticketElement() ?? focused();
  if (!control || (picked && contains(picked, control))) return null;
  const list = picked?.isConnected ? picked.parentElement : null;
  const shown = (block: HTMLElement | null): string => {
    if (!block || (list && contains(block, list))) return "";
    const fields = [...block.querySelectorAll<HTMLElement>("input, select")].filter((el) => el.checkVisibility());
    return [text(block), ...fields.map((el) => shownValue(el))].join("\n");
  };
  const titles: string[] = [];
  walk((el) => {
    if (el.matches(headings) && !(list && contains(list, el))) titles.push(text(el));
  });
  return {
    form: shown(formOf(control)),
    dialog: shown(closest(control, "dialog, [role=dialog], [role=alertdialog], .modal")),
    heading: titles.join("\n"),
  };
}
