// A table or ARIA grid, as a grid of cells.
import { closest, contains, is, lineage, parent } from "./dom";
import { isBold, line } from "./text";

const cellRoles = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
export const tableSelector = "table, [role=table], [role=grid], [role=treegrid]";

export interface Layout {
  /** Each column's lowest header, and all of its headers from the top. */
  headers: string[];
  paths: string[];
  headerCount: number;
  /** The cells of the lowest row of headers. */
  head: HTMLElement[];
  /** The cells of the rows below the headers. */
  body: HTMLElement[][];
}

export function layoutOf(rows: HTMLElement[]): Layout {
  const { grid, headerCount } = layOut(rows);
  const skip = (part: HTMLElement): boolean => part.matches("[aria-hidden=true]");
  const stacks = (grid[0] ?? []).map((_, column) =>
    [...new Set(grid.slice(0, headerCount).map((row) => line(row[column] ?? [], { skip })))].filter(Boolean),
  );
  return {
    headers: stacks.map((stack) => stack.at(-1) ?? ""),
    paths: stacks.map((stack) => stack.join(" / ")),
    headerCount,
    head: grid[headerCount - 1] ?? [],
    body: grid.slice(headerCount),
  };
}

/** The table that holds the rows of one that has only headers, as where the headers stay put while the rows scroll. */
export function bodyOf(head: HTMLElement, rows: HTMLElement[]): HTMLElement | undefined {
  if (!is(head, "table") || rows.length === 0 || !rows.every(isHeaderRow)) return undefined;
  const tables =
    lineage(parent(head), 4)
      .map((at) => [...at.querySelectorAll<HTMLElement>("table")])
      .find((all) => all.length > 1) ?? [];
  const next = tables[tables.indexOf(head) + 1];
  const gap = next
    ? next.getBoundingClientRect().top + (parent(next)?.scrollTop ?? 0) - head.getBoundingClientRect().bottom
    : 99;
  return next && gap < 8 && !rowsOf(next).some((row) => isHeaderRow(row) && line(row) !== "") ? next : undefined;
}

const totalWord = /^((grand |sub-? ?)?totals?|sum|summe|gesamt)\b/i;

export function namedAsTotal(row: HTMLElement): boolean {
  return /(^|[\s_-])(calcs?|(sub|grand)?totals?|aggregates?)($|[\s_-])/i.test(row.className);
}

/** Whether a row sums others up. The word alone is not enough: a vendor may be called Total. */
export function isTotal(cells: HTMLElement[]): boolean {
  if (cells[0]?.parentElement?.parentElement?.localName === "tfoot") return true;
  const isFilled = (cell: HTMLElement): boolean => !!cell.textContent?.trim();
  const first = cells.find(isFilled);
  if (!first || !totalWord.test(first.textContent?.trim() ?? "")) return false;
  return (
    span(first, "colspan") > 1 ||
    (/^( ?\(\d+( \w+)?\))?:?$/.test(line(first).replace(totalWord, "")) && cells.filter(isFilled).every(isBold))
  );
}

export function rowsOf(table: HTMLElement): HTMLElement[] {
  const all = is(table, "table") ? [...table.rows] : [...table.querySelectorAll<HTMLElement>("tr, [role=row]")];
  return all.filter((row) =>
    is(table, "table")
      ? row.childElementCount > 0 && row.checkVisibility()
      : row.closest("[role=table], [role=grid], [role=treegrid]") === table && cellsOf(row).length > 0,
  );
}

function cellsOf(row: HTMLElement): HTMLElement[] {
  const cells = is(row, "tr") ? [...row.cells] : [...row.querySelectorAll<HTMLElement>(cellRoles)];
  // A grid's own renderer may give the text within a cell that role again.
  return cells.filter(
    (cell) =>
      cell.checkVisibility() && (is(row, "tr") || !row.contains(cell.parentElement?.closest(cellRoles) ?? null)),
  );
}

export function isHeaderRow(row: HTMLElement): boolean {
  const heads = (cell: HTMLElement): boolean => cell.matches("th:not([scope=row]), [role=columnheader]");
  return row.parentElement?.localName === "thead" || cellsOf(row).every(heads);
}

function leading<T>(items: T[], test: (item: T) => boolean): number {
  const index = items.findIndex((item) => !test(item));
  return index < 0 ? items.length : index;
}

export function span(cell: HTMLElement | undefined, name: string): number {
  if (!cell?.hasAttributes()) return 1;
  return Math.min(1000, Number(cell?.getAttribute(name) ?? cell?.getAttribute(`aria-${name}`)) || 1);
}

/** A grid that numbers its rows and columns may draw them in any order, and each row in several parts. */
function layOut(rows: HTMLElement[]): { grid: HTMLElement[][]; headerCount: number } {
  const place = (el: HTMLElement, way: string): number => Number(el.getAttribute(`aria-${way}index`));
  if (!rows[0] || !rows.every((row) => place(row, "row")) || !cellsOf(rows[0]).every((cell) => place(cell, "col")))
    return { grid: spread(rows), headerCount: Math.max(1, leading(rows, isHeaderRow)) };
  const ascending = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  // A grid may renumber its rows one by one, so the parts of a row are known by standing in one line.
  const lines = (some: HTMLElement[]): HTMLElement[][] => {
    const top = (row: HTMLElement): number =>
      Math.round((row.checkVisibility() ? row : (cellsOf(row)[0] ?? row)).getBoundingClientRect().top);
    const byTop = Map.groupBy(some, top);
    return ascending([...byTop.keys()]).flatMap((y) => {
      const parts = byTop.get(y) ?? [];
      const columns = parts.flatMap(cellsOf).map((cell) => place(cell, "col"));
      return new Set(columns).size === columns.length
        ? [parts]
        : [...Map.groupBy(parts, (row) => place(row, "row")).values()];
    });
  };
  const heads = lines(rows.filter(isHeaderRow));
  const whole = [...heads, ...lines(rows.filter((row) => !isHeaderRow(row)))];
  const headerCount = Math.max(1, heads.length);
  const columns = ascending(rows.flatMap(cellsOf).map((cell) => place(cell, "col"))).filter(Boolean);
  const grid = whole.map((parts, r) => {
    const cells = parts.flatMap(cellsOf);
    // A row across all columns, such as one with "Load more", need not number its cell.
    if (!cells.some((cell) => place(cell, "col")))
      return cells.length > 1 ? cells : columns.map(() => cells[0] as HTMLElement);
    const at = (column: number): HTMLElement | undefined =>
      cells.find((cell) => place(cell, "col") <= column && column < place(cell, "col") + span(cell, "colspan"));
    // A row that lacks a cell stays short, which the engine refuses.
    return columns.flatMap((column) => at(column) ?? (r < headerCount ? document.createElement("div") : []));
  });
  return { grid, headerCount };
}

/** Lays the cells out in a grid, where a merged cell fills each place it covers. */
function spread(rows: HTMLElement[]): HTMLElement[][] {
  const grid: HTMLElement[][] = rows.map(() => []);
  rows.forEach((row, top) => {
    let column = 0;
    for (const cell of cellsOf(row)) {
      while (grid[top]?.[column]) column++;
      const width = span(cell, "colspan");
      for (let r = top, end = Math.min(rows.length, top + span(cell, "rowspan")); r < end; r++) {
        for (let i = 0; i < width; i++) (grid[r] as HTMLElement[])[column + i] = cell;
      }
      column += width;
    }
  });
  return grid;
}

/** The header above the cell of a row that el is in, and all of the table's headers. */
export function headerOf(el: HTMLElement, row: HTMLElement): { column: string; headers: string[] } {
  const table = row.matches("tr, [role=row]") ? closest(row, tableSelector) : null;
  const [first] = table ? table.querySelectorAll<HTMLElement>("tr, [role=row]") : [];
  const head =
    first?.parentElement?.localName === "thead" ? (first.parentElement.lastElementChild as HTMLElement) : first;
  if (!head || head === row || !isHeaderRow(head)) return { column: "", headers: [] };
  const [headers = [], cells = []] = [head, row].map((r) => spread([r])[0]);
  const names = headers.map((cell) => line(cell, { skip: (part) => part.matches("[aria-hidden=true]") }));
  const column = cells.length === headers.length ? names[cells.findIndex((cell) => contains(cell, el))] : "";
  return { column: column ?? "", headers: names };
}
