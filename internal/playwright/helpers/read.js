export function one(found, what, optional) {
  const different = [...new Set(found.map((text) => text?.replace(/\s+/g, " ").trim() ?? ""))];
  ensure(different.length <= 1, `${different.length} places differ on ${what}`);
  ensure(different.length === 1 || optional, `the page does not have ${what}`);
  return optional && !different[0] ? null : different[0];
}

// Runs in the page. The relation is how the value sits by its label.
export function valuesBeside(labels, relation) {
  const shown = (element) => {
    if (element.matches("[type=checkbox], [type=radio]")) return String(element.checked);
    if (element.matches("select, input, textarea")) return element.selectedOptions?.[0]?.label ?? element.value;
    return [...element.querySelectorAll("s, del")].reduce(
      (text, struck) => text.replace(struck.innerText, ""),
      element.innerText,
    );
  };
  return labels.flatMap((inner) => {
    let label = inner;
    while (!label.matches("dt, th, td, body") && label.parentElement.innerText.trim() === label.innerText.trim())
      label = label.parentElement;
    const [field, next] = [inner.closest("label")?.control, label.nextElementSibling];
    const ways = {
      field: () => field && shown(field),
      definition: () =>
        label.matches("dt") && next?.matches("dd") && !next.nextElementSibling?.matches("dd") && shown(next),
      cell: () => label.matches("th, td") && next?.matches("td") && shown(next),
      after: () => !label.matches("dt, th, td") && !inner.closest("a, button") && !!next && shown(next),
    };
    const tried = relation ? [ways[relation]] : [ways.field, ways.definition, ways.cell];
    return tried
      .map((way) => way())
      .filter((text) => typeof text === "string")
      .slice(0, 1);
  });
}

export async function labelled(scope, label, { relation, optional } = {}) {
  let found = [];
  if (relation !== "inline") {
    found = await scope.getByText(named(label)).filter({ visible: true }).evaluateAll(valuesBeside, relation);
  }
  if (relation === "inline" || (!relation && found.length === 0)) {
    const line = new RegExp(`^${escaped(label)} ?:[ \\xa0]*(.*)$`, "gim");
    found = [...(await textOf(scope)).matchAll(line)].map((match) => match[1]);
  }
  return one(found, `a value labelled ${JSON.stringify(label)}`, optional);
}

export async function textOf(scope) {
  return scope === page ? pageText() : (await scope.allInnerTexts()).join("\n");
}

export async function contentOf(elements, { attribute, optional } = {}) {
  const found = await elements.filter({ visible: true }).evaluateAll((all, name) => {
    const text = (e) =>
      e.matches("select, input, textarea") ? (e.selectedOptions?.[0]?.label ?? e.value) : e.innerText;
    return all.map((e) => (name === "href" ? e.href : name ? e.getAttribute(name) : text(e)));
  }, attribute);
  return one(found, `${elements}`, optional);
}

// What stands between two texts within a line. With figure, an open end reaches only as far as the figure.
export function between(text, lead, trail, { figure, optional } = {}) {
  const part =
    figure && !(lead && trail)
      ? "[-−(]?[$€£¥]?\\d(?:[\\d.,]|[ \\xa0\\u202f](?=\\d{3}\\b))*(?<![.,])[)%]?"
      : trail
        ? ".+?"
        : ".+";
  const edge = (word, look) => (/[\p{L}\p{N}]/u.test(word ?? "") ? `(?${look}![\\p{L}\\p{N}])` : "");
  const [before, after] = [lead, trail].map((words) => escaped(words).replaceAll("\\s+", "[^\\S\\n]+"));
  const pattern = new RegExp(`${edge(lead[0], "<")}${before}(${part})${after}${edge(trail.at(-1), "")}`, "giu");
  const found = [...(text ?? "").matchAll(pattern)].map((match) => match[1]);
  return one(found, JSON.stringify(`${lead}*${trail}`), optional);
}

// The rows of the table on show, each as the cells under the headers. A table that is not plain is refused.
export async function rowsOf(scope, headers, empty) {
  let tables = scope
    .locator("xpath=descendant-or-self::table")
    .filter({ visible: true, hasNot: page.locator("table") });
  for (const header of headers)
    tables = tables.filter({ has: page.locator("tr:first-child > *").filter({ hasText: named(header) }) });
  if (empty && (await tables.count()) === 0 && (await shows(empty))) return [];
  const read = () =>
    tables.evaluate((table) => ({
      stated: Number(table.ariaRowCount ?? 0),
      all: table.rows.length,
      rows: [...table.rows]
        .filter((tr) => tr.checkVisibility() && !tr.closest("tfoot"))
        .map((tr) =>
          [...tr.cells].map((cell) => ({
            text: [...cell.querySelectorAll("s, del")]
              .reduce((text, struck) => text.replace(struck.innerText, ""), cell.innerText)
              .replace(/\s+/g, " ")
              .trim(),
            link: cell.querySelector("a[href]")?.href,
            merged: cell.colSpan > 1 || cell.rowSpan > 1,
            bold: getComputedStyle(cell.firstElementChild ?? cell).fontWeight >= 600,
          })),
        ),
    }));
  const first = await read();
  await tables.locator("tr:visible").last().scrollIntoViewIfNeeded();
  await settle();
  const table = await read();
  ensure(
    JSON.stringify(first.rows.map((r) => r[0]?.text)) === JSON.stringify(table.rows.map((r) => r[0]?.text)),
    "the table changes as it is scrolled",
  );
  ensure(table.stated >= 0 && table.stated <= table.all, "the table says that it has more rows");
  const [head, ...body] = table.rows;
  const isTotal = (cells) => cells.some((c) => /^(sub|grand )?totals?:?$/i.test(c.text) && (c.bold || c.merged));
  const isNotice = body.length === 1 && body[0].length === 1 && head.length > 1;
  const rows = isNotice
    ? []
    : body.filter((cells) => !isTotal(cells) && !cells.every((c, i) => c.text === head[i]?.text));
  ensure(
    !isNotice || !/loading|error|fail/i.test(body[0][0].text),
    `the table says ${JSON.stringify(body[0]?.[0]?.text)}`,
  );
  ensure(rows.length > 0 || !empty || (await shows(empty)), "the table has no rows, and does not say so");
  ensure(
    [head, ...rows].every((cells) => cells.length === head.length && !cells.some((c) => c.merged)),
    "the table has merged cells",
  );
  const columns = headers.map((header) => {
    const fits = head.map((cell) => named(header).test(cell.text));
    ensure(fits.filter(Boolean).length === 1, `the table does not have one column ${JSON.stringify(header)}`);
    return fits.indexOf(true);
  });
  return rows.map((cells) => columns.map((i) => cells[i]));
}

// All rows, page by page. Next is the control that turns the page, or false for only the page on show.
export async function table(scope, headers, { next, limit = Infinity, empty, total } = {}) {
  const usable = (controls) =>
    controls.and(page.locator(":visible:not(:disabled, [aria-disabled=true], .disabled, .disabled *)"));
  const rows = [];
  const starts = new Set();
  for (;;) {
    const found = await rowsOf(scope, headers, empty);
    const start = JSON.stringify(found);
    ensure(!starts.has(start), "a page of the table came twice");
    starts.add(start);
    rows.push(...found);
    if (rows.length >= limit) return rows.slice(0, limit);
    if (!next || (await usable(next).count()) === 0) break;
    await usable(next).first().click();
    await settle();
  }
  if (next === undefined && total === undefined) {
    const words = { name: /^\W*(next( page)?|(load|show) more)\W*$|^[›»>]$/i };
    const more = usable(page.getByRole("link", words).or(page.getByRole("button", words)));
    ensure((await more.count()) === 0, "the table may have a further page");
  }
  ensure(
    total === undefined || total === rows.length,
    `the site says there are ${total} rows, and ${rows.length} were read`,
  );
  return rows;
}

export function onlyRow(rows, optional) {
  ensure(rows.length === 1 || (optional && rows.length === 0), `${rows.length} rows have the key`);
  return rows[0] ?? null;
}
