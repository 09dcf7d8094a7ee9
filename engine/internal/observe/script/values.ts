import { formOf } from "./controls";
import { children, focused, is, isElement } from "./dom";
import { ticketElement } from "./ticket";

/**
 * The values that the page holds in fields and meta tags, by name, and in
 * brackets those of its address and of the form and control in use. Where the form about to be sent has a name, other forms' values for it are left out.
 */
export function pageValues(): { values: Record<string, string[]>; hidden: string[]; choices: string[] } {
  const choices = new Set<string>();
  const hidden = new Set<string>();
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
      if (node.matches("[type=hidden], [type=submit]")) hidden.add(name);
      if (node.matches("[type=checkbox], select[multiple]")) choices.add(name);
      const unsent = node.matches("[type=password], [type=checkbox]:not(:checked), [type=radio]:not(:checked)");
      const values = is(node, "select") && node.multiple ? [...node.selectedOptions].map((o) => o.value) : [node.value];
      if (name && !unsent) for (const value of values) add(form && node.form === form ? own : other, name, value);
    }
    children(node).forEach(visit);
  };
  visit(document.documentElement);
  // With none of its boxes ticked, the form has no value under that name, whatever other forms have.
  for (const name of choices)
    if (form && !own.has(name) && form.querySelector(`[name="${CSS.escape(name)}"]`)) own.set(name, []);
  add(own, "(address)", location.pathname + location.search + location.hash);
  for (const el of [form, subject]) {
    for (const { name, value } of el?.attributes ?? []) {
      if (/^(data-|hx-|(action|formaction|href|onclick|value)$)/.test(name)) add(own, `(${name})`, value);
    }
  }
  if (subject && is(subject, "button") && subject.name) {
    add(own, subject.name, subject.value);
    hidden.add(subject.name);
  }
  return { values: Object.fromEntries([...other, ...own]), hidden: [...hidden], choices: [...choices] };
}
