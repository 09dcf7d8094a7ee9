import { formOf } from "./controls";
import { children, focused, is, isElement } from "./dom";
import { ticketElement } from "./ticket";

/**
 * The values that the page holds in fields and meta tags, by name. Where the
 * form about to be sent has a name, other forms' values for it are left out.
 */
export function pageValues(): Record<string, string[]> {
  const subject = ticketElement() ?? focused();
  const form = subject && formOf(subject);
  const own = new Map<string, string[]>();
  const other = new Map<string, string[]>();
  const add = (into: Map<string, string[]>, name: string, value: string): void => {
    const values = into.get(name) ?? [];
    values.push(value);
    into.set(name, values);
  };
  const visit = (node: Node): void => {
    if (!isElement(node)) return;
    if (is(node, "meta") && node.name) add(other, `meta ${node.name}`, node.content);
    if (is(node, "input") || is(node, "textarea") || is(node, "select")) {
      const name = node.name || (node.id && `#${node.id}`);
      const unsent = node.matches("[type=password], [type=checkbox]:not(:checked), [type=radio]:not(:checked)");
      if (name && !unsent) add(form && node.form === form ? own : other, name, node.value);
    }
    children(node).forEach(visit);
  };
  visit(document.documentElement);
  return Object.fromEntries([...other, ...own]);
}
