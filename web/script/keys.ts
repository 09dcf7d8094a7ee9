// Turns keys into gestures. They go to a field that cannot be seen, so that pasting, accents and a phone's keyboard work.
import type { Gesture } from "./outbox";

const named = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right)|F[2-4])$/;
/** With Control, these stay with the person's own browser. */
const ownShortcut = /^[cvlnrtw0=+-]$/;

function chordOf(event: KeyboardEvent): string | undefined {
  // AltGr, which types characters, comes as Control and Alt.
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (!named.test(key) && !(control && /^[a-z0-9]$/.test(key) && !ownShortcut.test(key))) return undefined;
  return [control && "Control", event.altKey && "Alt", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

export function takeKeys(field: HTMLTextAreaElement, send: (gesture: Gesture) => void): void {
  const sendText = (): void => {
    if (field.value) send({ kind: "text", text: field.value });
    field.value = "";
  };
  field.addEventListener("input", (event) => (event as InputEvent).isComposing || sendText());
  field.addEventListener("compositionend", sendText);
  field.addEventListener("keydown", (event) => {
    const chord = event.isComposing ? undefined : chordOf(event);
    if (!chord) return;
    event.preventDefault();
    if (chord === "Shift+Escape") field.blur();
    else send({ kind: "key", text: chord });
  });
  // A person who goes to another window, say for a password, has not finished the field.
  field.addEventListener("blur", () => document.hasFocus() && send({ kind: "leave" }));
}
