// Spares a form a whole listing for each of its fields.
import { type Control, controls, formOf, isActiveForm, listed } from "./controls";
import { focused } from "./dom";
import { type Look, look, stillHas } from "./look";

let kept: { look: Look | null; entries: typeof listed } | null = null;

const copy = (entries: typeof listed): typeof listed =>
  new Map([...entries].map(([ref, entry]) => [ref, { ...entry }]));

const refsOf = (test: (el: HTMLElement) => boolean): number[] =>
  [...listed].filter(([, { el }]) => test(el)).map(([ref]) => ref);

/**
 * Lists the controls, unless the engine knows them from the last call and the page looks as it did then.
 * That listing is then the latest again. The focus may have moved in either case.
 */
export function relist(known: boolean): { fresh: Control[] | null; focused: number[]; inActiveForm: number[] } {
  let fresh: Control[] | null = null;
  if (known && kept && stillHas(kept.look)) {
    listed.clear();
    for (const [ref, entry] of copy(kept.entries)) listed.set(ref, entry);
  } else {
    fresh = controls("");
    kept = { look: look(), entries: copy(listed) };
  }
  const active = focused();
  return { fresh, focused: refsOf((el) => el === active), inActiveForm: refsOf((el) => isActiveForm(formOf(el))) };
}
