// Marks a view's things in a live application, as the templates mark those of a generated page.
// It throws if one is not there yet.
(view) => {
  const root = [...document.querySelectorAll(view.Within)].findLast((el) => el.checkVisibility());
  if (!root) throw new Error(`nothing shows at ${view.Within}`);
  const marks = [];
  const mark = (el, name, value = "") => marks.push([el, `data-b-${name}`, value]);
  const FIELD = "input:not([type=hidden]), textarea, select";

  const holders = (words, within = root) => {
    const found = [];
    const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode;
      if (data.replace(/\(Total.*|[\s:*]+/g, " ").trim() === words && parentElement.checkVisibility()) found.push(parentElement);
    }
    return found;
  };
  const named = (words, selector = "*", within = root) => {
    const found = holders(words, within).map((el) => el.closest(selector)).find(Boolean);
    if (!found) throw new Error(`no ${selector} says "${words}"`);
    return found;
  };
  const climb = (el, until) => (until(el) ? el : climb(el.parentElement, until));

  const field = (label, used) => {
    const words = named(label, "label");
    const control = words.control ?? climb(words, (el) => el.querySelector(FIELD)).querySelector(FIELD);
    const both = climb(words, (el) => el.contains(control));
    // The whole row, with its help text, unless that has other things too.
    const alone = (el) => [...el.querySelectorAll(`${FIELD}, button`)].filter((c) => c.checkVisibility()).length <= 1;
    mark(climb(both, (el) => !alone(el.parentElement)), "part", label);
    mark(control, "control", label);
    if (used) mark(control, "post", label.toLowerCase().match(/[a-z0-9]+/g).join("_"));
  };
  const button = (el, label, does) => {
    el.disabled = false;
    mark(el, "part", label);
    mark(el, "control", label);
    mark(el, "does", does);
  };
  const shown = (el) => mark(el, "value", el.innerText.replace(/\s+/g, " ").trim());
  const sorts = {
    text: field,
    area: field,
    check: field,
    choice: field,
    submit: (label) => button(named(label, "button"), label, "send"),
    action: (label) => {
      for (const name of view.Rows) {
        const row = climb(named(name), (el) => holders(label, el).length);
        mark(row, "part", `row:${name}`);
        mark(row, "row", name);
        button(named(label, "a, button", row), label, "act");
      }
    },
    column: (label) => {
      const header = named(label, "th, [role=columnheader]");
      const table = header.closest("table, [role=table]");
      const cells = (row) => [...row.querySelectorAll("th, td, [role=columnheader], [role=cell]")];
      const at = cells(header.closest("tr, [role=row]")).indexOf(header);
      mark(table, "list");
      for (const row of table.querySelectorAll("tr, [role=row]")) {
        const cell = cells(row)[at];
        mark(cell, "part", label);
        if (cell !== header) shown(cell);
      }
    },
    value: (label) => {
      const words = climb(named(label), (el) => el.nextElementSibling);
      const pair = words.parentElement.children.length === 2 ? [words.parentElement] : [words, words.nextElementSibling];
      for (const el of pair) mark(el, "part", label);
      mark(pair[0].closest("table") ?? pair[0].parentElement, "list");
      shown(words.nextElementSibling);
    },
  };
  for (const thing of view.Things) sorts[thing.Sort](thing.Label, thing.Used);
  for (const heading of view.Headings) mark(holders(heading)[0] ?? named(heading, "*", document.body), "heading", heading);
  for (const [el, name, value] of marks) el.setAttribute(name, value);
  return true;
}
