// What was typed into fields, so that one that drops or alters its text later is noticed.
import { lineage } from "./dom";
import { letters, line } from "./text";

export interface Change {
  step: number;
  was: string;
  now: string;
}

const entries = new Map<HTMLInputElement, { step: number; value: string }>();

export function keepEntry(field: HTMLInputElement, step: number): void {
  if (step > 0 && field.type !== "password") entries.set(field, { step, value: field.value });
  else entries.delete(field);
}

export function forgetEntries(): void {
  entries.clear();
}

/** Lists the fields that no longer hold what they did. Each change is reported once. */
export function changedEntries(counts: (field: HTMLElement) => boolean = () => true): Change[] {
  const changes: Change[] = [];
  for (const [field, entry] of entries) {
    if (!field.isConnected || field.value === entry.value || !counts(field)) continue;
    // A field for tags empties itself, and shows the text beside it.
    const around = lineage(field, 3).findLast((at) => at.querySelectorAll("input:not([type=hidden])").length <= 1);
    const parts = field.value === "" && around ? [...around.querySelectorAll<HTMLElement>("*")] : [];
    if (!parts.some((part) => letters(line(part)) === letters(entry.value)))
      changes.push({ step: entry.step, was: entry.value, now: field.value });
    entry.value = field.value;
  }
  return changes;
}
