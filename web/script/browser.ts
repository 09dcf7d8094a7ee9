// The view of a live browser. The site arrives only as pictures, and as text that the server has escaped.
import { takeKeys } from "./keys";
import { Outbox } from "./outbox";
import { updateParts } from "./parts";
import { takePointer } from "./pointer";

const retryMs = 2000;
const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Asks for what is newer than the last answer, until the browser has closed or the person is signed out. */
async function follow(url: string, use: (response: Response) => Promise<void>, lost = (_?: Response) => {}) {
  for (let seen = ""; ; ) {
    // A hidden tab holds no connection, and lets the browser become idle.
    while (document.hidden) await wait(300);
    try {
      const response = await fetch(`${url}?seen=${seen}`, { redirect: "manual" });
      if (response.status === 200) {
        await use(response);
        seen = response.headers.get("Rote-Tag") ?? "";
      } else if (response.status >= 500) {
        throw new Error(response.statusText);
      } else if (response.status !== 204) {
        return lost(response);
      }
    } catch {
      seen = "";
      lost();
      await wait(retryMs);
    }
  }
}

function start(view: HTMLElement, canvas: HTMLCanvasElement, reply: HTMLElement): void {
  const base = view.dataset.view ?? "";
  const say = (text: string): void => {
    const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
    reply.replaceChildren(Object.assign(notice, { textContent: text }));
  };
  const show = async (response?: Response): Promise<void> => {
    if (!response) return say("The server does not answer. What you did last may not have reached it.");
    if (response.type === "opaqueredirect") return say("You are signed out. Reload this page to sign in.");
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    reply.replaceChildren(...page.querySelectorAll("[role=alert]"));
    reply.firstElementChild?.scrollIntoView({ block: "nearest" });
  };
  const outbox = new Outbox(`${base}/input`, view.dataset.csrf ?? "", {
    busy: (busy) => view.classList.toggle("busy", busy),
    replied: show,
  });
  const keys = view.querySelector<HTMLTextAreaElement>(".screen textarea");
  if (keys) {
    const pointer = takePointer(view, canvas, keys, outbox);
    takeKeys(keys, (gesture) => {
      pointer.flush();
      outbox.send(gesture);
    });
  }

  void follow(`${base}/frame`, async (response) => {
    const picture = await createImageBitmap(await response.blob());
    [canvas.width, canvas.height] = [picture.width, picture.height];
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture.close();
    canvas.classList.add("drawn");
  });
  void follow(
    `${base}/state`,
    async (response) => {
      if (view.classList.contains("lost")) reply.replaceChildren();
      view.classList.remove("lost");
      updateParts(await response.text(), keys);
    },
    (response) => {
      view.classList.add("lost");
      if (response) document.querySelector("#title .badge")?.remove();
      void show(response);
    },
  );

  // A form's request waits its turn behind the gestures. This listens after dashboard.ts, which may have asked first.
  addEventListener("submit", (event) => {
    const form = event.target as HTMLFormElement;
    if (event.defaultPrevented || !view.contains(form) || form.closest("[data-plain]")) return;
    event.preventDefault();
    outbox.submit(form, event.submitter);
  });
  view.addEventListener("click", (event) => {
    const list = (event.target as Element).closest(".prompt option")?.closest("select");
    if (list && !list.multiple) list.form?.requestSubmit(list.form.querySelector<HTMLElement>(".primary"));
  });
  view.addEventListener("keydown", (event) => {
    const prompt = (event.target as Element).closest(".prompt");
    if (event.key === "Escape") prompt?.querySelector<HTMLElement>("[formnovalidate]")?.click();
    if (event.key === "Enter" && event.target instanceof HTMLSelectElement) {
      event.preventDefault();
      prompt?.querySelector<HTMLElement>(".primary")?.click();
    }
  });
}

const view = document.getElementById("browser");
const canvas = view?.querySelector("canvas");
const reply = document.getElementById("reply");
if (view && canvas && reply) start(view, canvas, reply);
