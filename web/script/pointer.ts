// Turns the pointer on the picture into gestures, in the pixels of the site's page.
import type { Gesture, Outbox } from "./outbox";

/** A click waits this long for a second one, since each is a step. */
const doubleClickMs = 250;
const moveMs = 60;
const dragPixels = 8;

/** The result's flush sends a click that is still waiting, which must come before any key. */
export function takePointer(view: HTMLElement, canvas: HTMLCanvasElement, keys: HTMLElement, outbox: Outbox) {
  const pointOf = (event: MouseEvent) => {
    const box = canvas.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    return { x: Math.round(x * canvas.width), y: Math.round(y * canvas.height) };
  };
  let pressed: PointerEvent | undefined;
  let click: Gesture | undefined;
  let move: Gesture | undefined;
  let clickTimer = 0;
  const flush = (): void => {
    clearTimeout(clickTimer);
    for (const gesture of [click, move]) if (gesture) outbox.send(gesture);
    click = move = undefined;
  };
  const send = (gesture: Gesture): void => {
    flush();
    outbox.send(gesture);
  };

  // The canvas would take the focus from the keys' field.
  canvas.addEventListener("mousedown", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    pressed = event.button === 0 ? event : undefined;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons !== 0) return;
    if (!move) setTimeout(() => click || flush(), moveMs);
    move = { kind: "move", ...pointOf(event) };
  });
  canvas.addEventListener("click", (event) => {
    const [at, from] = [pointOf(event), pointOf(pressed ?? event)];
    const dragged =
      pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > dragPixels;
    const tool = view.querySelector<HTMLInputElement>("[name=tool]:checked")?.value ?? "click";
    keys.focus({ preventScroll: true });
    if (tool !== "click") {
      send({ kind: tool, ...at });
      view.querySelector<HTMLElement>("[name=tool][value=click]")?.click();
    } else if (dragged) {
      send({ kind: "drag", ...from, dx: at.x - from.x, dy: at.y - from.y });
    } else if (click && event.detail === 2) {
      click = undefined;
      send({ kind: "double-click", ...at });
    } else {
      flush();
      click = { kind: "click", ...at };
      clickTimer = setTimeout(flush, doubleClickMs);
    }
  });
  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    send({ kind: "right-click", ...pointOf(event) });
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      const unit = [1, 40, canvas.height][event.deltaMode] ?? 1;
      send({ kind: "wheel", ...pointOf(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { passive: false },
  );
  return { flush };
}
