import { closest, contains, is } from "./dom";
import { isBold, line, presented } from "./text";
import { walk } from "./walk";

export interface Table {
  sections: string[];
  headers: string[];
  /** A cell is null when it holds something that has no words. */
  rows: (string | null)[][];
  /** The rows that are one cell across, such as "No results". */
  notes: string[];
  busy: boolean;
  /** The number of rows that the page says there are, headers left out; 0 if it does not say. */
  declared: number;
}

const cellRoles = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const tableSelector = "table, [role=table], [role=grid], [role=treegrid]";

/** Lists the visible tables. Only those with a header that holds hint have their rows read. */
export function tables(hint: string): Table[] {
  const found: Table[] = [];
  walk((el, sections) => {
    if (!el.matches(tableSelector) || !el.checkVisibility({ visibilityProperty: true })) return;
    const { grid, headerCount } = layOut(rowsOf(el));
    const skip = (part: HTMLElement): boolean => part.matches("[aria-hidden=true]");
    const headers = (grid[0] ?? []).map((_, column) => {
      const stack = grid.slice(0, headerCount).map((row) => line(row[column] ?? [], { skip }));
      return stack.findLast(Boolean) ?? "";
    });
    const table: Table = {
      sections: sections(),
      headers,
      rows: [],
      notes: [],
      busy: closest(el, "[aria-busy=true]") !== null,
      declared: Math.max(0, Number(el.getAttribute("aria-rowcount")) - headerCount) || 0,
    };
    found.push(table);
    if (!headers.some((header) => header.normalize("NFKC").toLowerCase().includes(hint))) return;
    for (const cells of grid.slice(headerCount)) {
      const values = cells.map((cell) => presented([cell]));
      const spans = headers.length > 1 ? new Set(cells).size === 1 : span(cells[0], "colspan") > 1;
      if (spans) table.notes.push(values[0] ?? "");
      else if (!isTotal(cells) && values.some((v) => v !== "") && values.join() !== headers.join())
        table.rows.push(values);
    }
  });
  return found;
}

const totalWord = /^((grand |sub-? ?)?totals?|sum|summe|gesamt)\b/i;

/** Whether a row sums others up. The word alone is not enough: a vendor may be called Total. */
function isTotal(cells: HTMLElement[]): boolean {
  const filled = cells.filter((cell) => cell.textContent?.trim());
  const [first] = filled;
  if (!first || !totalWord.test(first.textContent?.trim() ?? "")) return false;
  return span(first, "colspan") > 1 || (/^:?$/.test(line(first).replace(totalWord, "")) && filled.every(isBold));
}

function rowsOf(table: HTMLElement): HTMLElement[] {
  const all = is(table, "table") ? [...table.rows] : [...table.querySelectorAll<HTMLElement>("tr, [role=row]")];
  return all.filter(
    (row) =>
      row.parentElement?.localName !== "tfoot" &&
      (is(table, "table") || row.closest("[role=table], [role=grid], [role=treegrid]") === table) &&
      cellsOf(row).length > 0,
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

function span(cell: HTMLElement | undefined, name: string): number {
  return Math.min(1000, Number(cell?.getAttribute(name) ?? cell?.getAttribute(`aria-${name}`)) || 1);
}

/** A grid that numbers its rows and columns may draw them in any order, and each row in several parts. */
function layOut(rows: HTMLElement[]): { grid: HTMLElement[][]; headerCount: number } {
  const place = (el: HTMLElement, way: string): number => Number(el.getAttribute(`aria-${way}index`));
  if (!rows.every((row) => place(row, "row") && cellsOf(row).every((cell) => place(cell, "col"))))
    return { grid: spread(rows), headerCount: Math.max(1, leading(rows, isHeaderRow)) };
  const ascending = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  const byIndex = Map.groupBy(rows, (row) => place(row, "row"));
  const whole = ascending([...byIndex.keys()]).map((index) => byIndex.get(index) ?? []);
  const headerCount = Math.max(
    1,
    leading(whole, (parts) => parts.every(isHeaderRow)),
  );
  const columns = ascending(rows.flatMap(cellsOf).map((cell) => place(cell, "col")));
  const grid = whole.map((parts, r) => {
    const cells = parts.flatMap(cellsOf);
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
      for (const covered of grid.slice(top, top + span(cell, "rowspan"))) {
        for (let i = 0; i < width; i++) covered[column + i] = cell;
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
