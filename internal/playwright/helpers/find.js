// Without the u flag, and with no quote left bare, a pattern passes safely through Playwright's selectors.
export function escaped(text) {
  const code = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/[!-/:-@[-^`{-~]/g, code).replace(/\s+/g, "\\s+");
}

export function sought(text) {
  ensure(text.trim() !== "", "an empty value leaves nothing to look for");
  return escaped(text.trim());
}

export function exactly(text) {
  return new RegExp(`^\\s*${escaped(text.trim())}\\s*$`, "i");
}

// A whole label in any letter case, with or without its asterisk, colon or icon.
export function named(label) {
  const bare = label.replace(/[\s*:]+$/, "") || label;
  const icons = "\\u2600-\\u27bf\\ue000-\\uf8ff";
  return new RegExp(`^[\\s*${icons}]*${sought(bare)}[\\s*:${icons}]*$`, "i");
}

// Whole words that no "not" comes before. Anything within a line may stand between the parts.
export function phrase(...parts) {
  sought(parts.join(""));
  const start = /^[\p{L}\p{N}]/u.test(parts[0]) ? "(?<![\\p{L}\\p{N}])" : "";
  const end = /[\p{L}\p{N}]$/u.test(parts.at(-1)) ? "(?![\\p{L}\\p{N}]|[-.,]\\d)" : "";
  const negation = "(?<!(?:\\b(?:no|not|never|cannot)|n['’]t)(?: be| been| yet)* )";
  return new RegExp(negation + start + parts.map(escaped).join(".*?") + end, "iu");
}

export function byRoles(scope, roles, label) {
  return roles.map((role) => scope.getByRole(role, { name: named(label) })).reduce((a, b) => a.or(b));
}

export function control(scope, label) {
  return byRoles(scope, ["button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch"], label);
}

// A styled checkbox or radio button is hidden or covered, and its label takes the click.
export async function box(scope, label) {
  const labels = scope.locator("label:visible").filter({ hasText: named(label) });
  const covered = await labels.evaluateAll((all) =>
    all.some(({ control }) => {
      if (!["checkbox", "radio"].includes(control?.type)) return false;
      control.scrollIntoView({ block: "center", behavior: "instant" });
      const { x, y, width, height } = control.getBoundingClientRect();
      return control.getRootNode().elementFromPoint(x + width / 2, y + height / 2) !== control;
    }),
  );
  return covered ? labels : byRoles(scope, ["checkbox", "radio", "switch"], label);
}

// A field whose label is only beside it is known by its name attribute.
export function field(scope, label, attribute) {
  const roles = ["textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider"];
  const labelled = byRoles(scope, roles, label).or(scope.getByPlaceholder(named(label)));
  return attribute ? labelled.or(scope.locator(`[name="${inCSS(attribute)}"]:visible`)) : labelled;
}

// What a legend, caption or ARIA label names, or what a heading has to itself.
export function section(title) {
  let found = byRoles(page, ["region", "group", "radiogroup", "form", "dialog", "table", "navigation"], title);
  for (let level = 1, rivals = ".//h1"; level <= 6; rivals += ` | .//h${++level}`) {
    const heading = page.getByRole("heading", { name: named(title), level });
    found = found.or(heading.locator(`xpath=ancestor::*[count(${rivals}) = 1][last()]`));
  }
  return found;
}

// The one row of a table that has the key, in that column if one is given.
export async function row(scope, key, column) {
  const keyed = scope
    .locator("tr:not(:has(tr)):visible")
    .filter({ has: page.locator("td, th").filter({ hasText: exactly(key) }) });
  sought(key);
  await keyed.first().waitFor();
  const places = await keyed.evaluateAll((rows) =>
    rows.map((tr) =>
      [...tr.cells].map((cell, i) => [tr.closest("table").rows[0].cells[i]?.innerText ?? "", cell.innerText]),
    ),
  );
  const fits = places.map((cells) =>
    cells.some(([header, text]) => exactly(key).test(text) && (!column || named(column).test(header))),
  );
  const found = fits.filter(Boolean).length;
  ensure(found === 1, `${found} rows have the key ${JSON.stringify(key)}`);
  return keyed.nth(fits.indexOf(true));
}

// The control that turns a page often has an arrow beside its word.
export function pager(label) {
  const name = new RegExp(`^\\W*${sought(label)}\\W*$`, "i");
  return page.getByRole("link", { name }).or(page.getByRole("button", { name }));
}
