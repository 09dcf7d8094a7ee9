// What the engine asks the page for when it reads data, and what it gets.
import { isElement } from "./dom";

export interface Want {
  /** "label", "text", "link", "heading", "css", "own" or "spots" for a value; "table" or "cards" for a list. */
  by: string;
  /** The label, the link's name, the selector or the example, and a word of it in lower case. */
  text: string;
  hint: string;
  /** The column of a table's field. "*" is all of them. */
  header: string;
  optional: boolean;
  /** The attribute to give besides the text. */
  attribute: string;
  fields: Want[] | null;
  /** Only cards under a heading that starts so are wanted, and only those that have all the texts of one of the mentions. */
  section: string;
  mentions: string[][] | null;
  /** Only rows from this offset on are wanted, and at most so many. */
  from: number | null;
  most: number;
  /** Whether a table is to describe its columns. */
  survey: boolean;
}

/** A place that may be the wanted value. */
export interface Pair {
  label: string;
  /** Null when the value is there but has no words, such as an icon. */
  value: string | null;
  relation: string;
  sections: string[];
  /** The different values that it has for the attribute. */
  attributes?: string[];
  /** The texts of the blocks around it, from the innermost. */
  around?: string[];
  /** Pairs that describe one place have the same number. */
  place?: number;
}

/** A labelled value or a column, with what could tell it under another label. */
export interface Datum {
  label: string;
  relation: string;
  /** The value, or a line for each of the first cells. */
  text: string;
  /** The names that the page's program has for it. */
  marks: string[];
  sections: string[];
}

/** A field of a row. A text is short for one pair that has nothing else. */
export type Cell = string | { pairs?: Pair[]; lists?: List[] };

export interface Row {
  cells: Cell[];
  /** Its offset in what scrolls it, and a digest of all its text. */
  at: number;
  whole: number;
  /** How many cells it has, if not as many as there are headers. */
  width?: number;
  /** Whether it sums others up, or stands among the cards without looking like them. */
  sum?: boolean;
  stray?: boolean;
  sections?: string[];
}

export interface List {
  /** What scrollList and nearList know it by. */
  index: number;
  sections: string[];
  selector: string;
  headers: string[];
  paths: string[];
  columns?: Datum[];
  /** For each of a row's cells, the field that it is for and its column. */
  slots: [number, number][];
  rows: Row[];
  /** The number of rows on show, and the number that the page says there are, or 0. */
  count: number;
  declared: number;
  /** The rows that are one cell across, such as "No results". */
  notes: string[];
  busy: boolean;
  /** Whether it has columns that are not drawn, and whether it is in something that scrolls. */
  wider: boolean;
  scrolls: boolean;
}

const naming = ["id", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "data-column", "col-id"];

export function marksOf(nodes: (Node | null | undefined)[]): string[] {
  return nodes.flatMap((node) =>
    node && isElement(node) ? naming.flatMap((name) => node.getAttribute(name) || []) : [],
  );
}

export function digest(words: string): number {
  let [a, b] = [7, 11];
  for (let i = 0; i < words.length; i++) {
    a = Math.imul(a, 31) + words.charCodeAt(i);
    b = Math.imul(b ^ words.charCodeAt(i), 16777619);
  }
  return (a >>> 12) * 2 ** 32 + (b >>> 0);
}
