// Reads the wanted fields of tables and cards. The engine picks the list and judges its cells.
import { type Card, cardKinds, cardsAt } from "./cards";
import { closest, contains, parent } from "./dom";
import { places } from "./places";
import { shadowOf } from "./roots";
import { follow, forgetLists, offsetsIn } from "./shown";
import { bodyOf, isTotal, layoutOf, namedAsTotal, rowsOf, span, tableSelector } from "./tables";
import { letters, line, presented } from "./text";
import { skipInside, walk } from "./walk";
import { type Cell, digest, type List, marksOf, type Row, type Want } from "./wants";

export function lists(want: Want): List[] {
  forgetLists();
  return listsIn(want, document.documentElement);
}

function listsIn(want: Want, root: HTMLElement): List[] {
  if (want.by === "table") return tablesIn(want, root);
  const selectors = want.text ? [want.text] : cardKinds(want.section, root);
  return selectors.map((selector) => cardList(want, selector, cardsAt(selector, want.section, root), root));
}

function cellOf(want: Want, el: HTMLElement): Cell {
  if (want.by === "table" || want.by === "cards") return { lists: listsIn(want, el) };
  const plain = want.by === "own" && !want.attribute ? textOf(el) : null;
  return plain ?? { pairs: places(want, el) };
}

/** Most cells hold one line of text and nothing else, and need no look at their styles. */
function textOf(cell: HTMLElement): string | null {
  const words = cell.childElementCount === 0 && !shadowOf(cell) ? (cell.textContent ?? "").trim() : "\n";
  if (words.includes("\n")) return presented([cell]);
  return cell.checkVisibility({ visibilityProperty: true, opacityProperty: true }) ? words.replace(/\s+/g, " ") : "";
}

function blank(root: HTMLElement, sections: string[]): List {
  const busy = closest(root, "[aria-busy=true]") !== null;
  return {
    index: 0,
    sections,
    selector: "",
    headers: [],
    paths: [],
    slots: [],
    rows: [],
    count: 0,
    declared: 0,
    notes: [],
    busy,
    wider: false,
    scrolls: false,
  };
}

/** Puts rows that are placed by their style in the order in which they show, and leaves out those that are not asked for. */
function asked<T>(
  want: Want,
  items: T[],
  elementOf: (item: T) => HTMLElement,
  nested: boolean,
): { item: T; at: number }[] {
  const first = items[0] && elementOf(items[0]);
  const offset = first && !nested ? offsetsIn(first) : () => 0;
  const placed = items.map((item) => ({ item, at: offset(elementOf(item)) }));
  if (first && getComputedStyle(first).position === "absolute") placed.sort((a, b) => a.at - b.at);
  return placed.filter(({ at }) => want.from === null || at >= want.from).slice(0, want.most || undefined);
}

function tablesIn(want: Want, root: HTMLElement): List[] {
  const found: List[] = [];
  const taken = new Set<HTMLElement>();
  walk((el, sections) => {
    if (!el.matches(tableSelector) || !el.checkVisibility({ visibilityProperty: true })) return;
    if (!taken.has(el)) {
      const rows = rowsOf(el);
      const rest = bodyOf(el, rows);
      if (rest) taken.add(rest);
      found.push(
        tableList(
          want,
          rest ?? el,
          rest ? [...rows, ...rowsOf(rest)] : rows,
          sections(),
          root !== document.documentElement,
        ),
      );
    }
    const list = found.at(-1);
    // A table that only lays out the page may have the wanted one in a frame or a shadow root.
    return el.querySelector(tableSelector) || (list?.count ?? 0) < 50 ? undefined : skipInside;
  }, root);
  return found;
}

function tableList(want: Want, table: HTMLElement, rows: HTMLElement[], sections: string[], nested: boolean): List {
  const { headers, paths, headerCount, head, body } = layoutOf(rows);
  const fields = want.fields ?? [];
  const list: List = { ...blank(table, sections), headers, paths, count: body.length };
  list.declared = Math.max(0, Number(table.getAttribute("aria-rowcount")) - headerCount) || 0;
  list.wider = Number(table.getAttribute("aria-colcount")) > headers.length;
  if (want.survey)
    list.columns = headers.map((label, column) => ({
      label,
      relation: "column",
      text: body
        .slice(0, 10)
        .map((cells) => line(cells[column] ?? []))
        .join("\n"),
      marks: marksOf([head[column]]),
      sections,
    }));
  const fits = (header: string, column: number): boolean =>
    header === "*" ||
    [headers[column], paths[column]].some(
      (name) => letters((name ?? "").replace(/\((required|optional)\)$/i, "")) === letters(header),
    );
  list.slots = fields.flatMap(({ header }, field) =>
    headers.flatMap((_, column): [number, number][] => (fits(header, column) ? [[field, column]] : [])),
  );
  if (!fields.every(({ optional }, field) => optional || list.slots.some(([of]) => of === field))) return list;

  const filled = body.filter((cells) => cells.length > 0);
  const rowOf = (cells: HTMLElement[]): HTMLElement => {
    const cell = cells.find((one) => span(one, "rowspan") === 1) ?? (cells[0] as HTMLElement);
    return cell.closest<HTMLElement>("tr, [role=row]") ?? cell;
  };
  // A class that all rows have marks none of them.
  const marksTotals = !filled.every((cells) => namedAsTotal(rowOf(cells)));
  if (!nested) Object.assign(list, follow(table, filled[0] ? rowOf(filled[0]) : table, "tr, [role=row]"));
  for (const { item: cells, at } of asked(want, filled, rowOf, nested)) {
    if (headers.length > 1 ? cells.every((cell) => cell === cells[0]) : span(cells[0], "colspan") > 1) {
      list.notes.push(presented(cells.slice(0, 1)) ?? "");
      continue;
    }
    // A spacer has no content, and a long table may repeat its headers.
    if (cells.every((cell) => textOf(cell) === "") || cells.every((cell, column) => textOf(cell) === headers[column]))
      continue;
    const row: Row = {
      cells: list.slots.map(([field, column]) => (cells[column] ? cellOf(fields[field] as Want, cells[column]) : "")),
      at,
      whole: digest(cells.map((cell) => cell.textContent).join()),
    };
    if (cells.length !== headers.length) row.width = cells.length;
    if (isTotal(cells) || (marksTotals && namedAsTotal(rowOf(cells)))) row.sum = true;
    list.rows.push(row);
  }
  return list;
}

function cardList(want: Want, selector: string, all: Card[], root: HTMLElement): List {
  const [fields, nested] = [want.fields ?? [], root !== document.documentElement];
  const members = all.filter((card) => !card.stray);
  const [first, last] = [members[0]?.el, members.at(-1)?.el ?? null];
  let holder = first ? parent(first) : null;
  while (holder && !contains(holder, last)) holder = parent(holder);
  const list: List = { ...blank(holder ?? root, members[0]?.sections ?? []), selector, count: members.length };
  list.slots = fields.map((_, field) => [field, 0]);
  list.declared = Math.max(0, Number(first?.getAttribute("aria-setsize"))) || 0;
  if (!nested && first) Object.assign(list, follow(holder ?? root, first, selector));
  const mentioned = ({ el }: Card): boolean =>
    !want.mentions ||
    want.mentions.some((texts) => texts.every((words) => letters(el.textContent ?? "").includes(letters(words))));
  list.notes = all
    .filter((card) => card.stray)
    .slice(0, 20)
    .map((card) => line(card.el).slice(0, 200));
  list.rows = asked(want, (want.text ? all : members).filter(mentioned), (card) => card.el, nested).map(
    ({ item: { el, sections, stray }, at }) => ({
      cells: fields.map((field) => cellOf(field, el)),
      at,
      whole: digest(el.textContent ?? ""),
      stray,
      sections: want.section ? sections : undefined,
    }),
  );
  return list;
}
