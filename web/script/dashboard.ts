// The pages work without this script. It keeps their live parts current, and adds two small comforts.
import { holdButtons } from "./question";

const refreshMs = 1500;

/** Replaces each part marked data-live with the server's newer copy of it. */
async function refresh(): Promise<void> {
  const parts = document.querySelectorAll("[data-live]");
  if (parts.length === 0 || document.hidden) return;
  const response = await fetch(location.href, { redirect: "error" });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.title = page.title;
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    // What a person is pressing, selecting or tabbing through must not move.
    const inUse = part.matches(":active, :has(:focus-visible)") || !(getSelection()?.isCollapsed ?? true);
    if (!fresh || inUse || fresh.isEqualNode(part)) continue;
    if (questionOf(fresh) !== questionOf(part)) holdButtons(fresh);
    part.replaceWith(fresh);
  }
}

function questionOf(part: Element): string | undefined {
  return part.querySelector<HTMLInputElement>("[name=question]")?.value;
}

async function keepLive(): Promise<void> {
  // A failure is a server that is restarting; the next try may find it.
  await refresh().catch(() => {});
  setTimeout(keepLive, refreshMs);
}

/** Numbers the editor's lines, since problems are reported by line. */
function numberLines(editor: HTMLTextAreaElement, gutter: Element): void {
  const update = (): void => {
    const lines = editor.value.split("\n");
    editor.rows = Math.max(24, lines.length + 1);
    gutter.textContent = lines.map((_, index) => index + 1).join("\n");
  };
  editor.addEventListener("input", update);
  update();
}

setTimeout(keepLive, refreshMs);

const editor = document.querySelector<HTMLTextAreaElement>(".editor textarea");
if (editor?.previousElementSibling) numberLines(editor, editor.previousElementSibling);

addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.ask;
  if (question && !confirm(question)) event.preventDefault();
});
