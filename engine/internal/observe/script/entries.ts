// What steps have put into fields, so that one that drops or alters its value later is noticed.
import { is, lineage } from "./dom";
import { letters, line } from "./text";

export interface Change {
  step: number;
  was: string;
  now: string;
}

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const entries = new Map<Field, { step: number; value: string }>();

const isBox = (field: Field): boolean => field.type === "checkbox" || field.type === "radio";

function held(field: Field): string {
  if (isBox(field)) return (field as HTMLInputElement).checked ? "checked" : "unchecked";
  // A list may count its records in its labels.
  return is(field, "select") ? [...field.selectedOptions].map((option) => option.value).join() : field.value;
}

export function keepEntry(field: Field, step: number): void {
  if (step > 0 && field.type !== "password") entries.set(field, { step, value: held(field) });
  else entries.delete(field);
}

/** Boxes set each other: "All", or another of a group. */
export function forgetBoxes(): void {
  for (const field of entries.keys()) if (isBox(field)) entries.delete(field);
}

export function forgetEntries(): void {
  entries.clear();
}

/** Lists the fields that no longer hold what they did. Each change is reported once. */
export function changedEntries(counts: (field: HTMLElement) => boolean = () => true): Change[] {
  const changes: Change[] = [];
  for (const [field, entry] of entries) {
    if (!field.isConnected || held(field) === entry.value || !counts(field)) continue;
    // A field for tags empties itself, and shows the text beside it.
    const around = lineage(field, 3).findLast((at) => at.querySelectorAll("input:not([type=hidden])").length <= 1);
    const parts =
      field.value === "" && is(field, "input") && around ? [...around.querySelectorAll<HTMLElement>("*")] : [];
    if (!parts.some((part) => letters(line(part)) === letters(entry.value)))
      changes.push({ step: entry.step, was: entry.value, now: held(field) });
    entry.value = held(field);
  }
  return changes;
}
