// Takes a step, and waits until the page has what it asked for.
export async function step(title, action, answers = []) {
  console.error(title);
  try {
    seen.answers = answers;
    await action();
    await settle();
    if (seen.answers.length > 0) throw new Error("the page did not open the dialog");
    while (page.isClosed() && seen.tabs.length > 0) page = seen.tabs.pop();
    if (!isOurs(page.url())) throw new Error(`the page has left the flow's origins, for ${new URL(page.url()).origin}`);
  } catch (error) {
    throw new Error(`${title}: ${error.message}`);
  }
}

export async function settle() {
  seen.busyAt = Date.now();
  await until("the page to settle", () => seen.requests.size === 0 && Date.now() - seen.busyAt > 500);
}

export async function until(what, holds, timeout = seen.timeout) {
  for (const deadline = Date.now() + timeout; ; await sleep(50)) {
    if (seen.fault) throw new Error(seen.fault);
    if (await holds()) return;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
  }
}

export function ensure(holds, otherwise = "it does not hold") {
  if (!holds) throw new Error(otherwise);
}

// Takes a step once. The texts must be new: more of them than before, or on a page that has loaded since.
export async function write(title, action, { confirm = [], gone = [], waitFor = [], failOn = [] }, answers = []) {
  const checked = async () => {
    const [before, loads] = [await pageText(), seen.loads];
    const isNew = (text, now) => count(text, now) > (seen.loads > loads ? 0 : count(text, before));
    const look = async () => {
      const tabs = page
        .context()
        .pages()
        .filter((tab) => tab === page || !oldTabs.includes(tab));
      const now = [...(await Promise.all(tabs.map(pageText))), ...seen.alerts].join("\n");
      const refusal = failOn.find((text) => isNew(text, now));
      ensure(!refusal, `the site says ${JSON.stringify(refusal && now.match(refusal)[0])}`);
      confirm = confirm.filter((text) => !isNew(text, now));
      waitFor = waitFor.filter((text) => !text.test(now));
      return confirm.length + waitFor.length === 0 && !gone.some((text) => text.test(now));
    };
    const oldTabs = page.context().pages();
    ensure(
      gone.every((text) => text.test(before)),
      "the text that should go is not there",
    );
    Object.assign(seen, { wrote: true, writing: true, alerts: [] });
    await action();
    await until("its confirmation", look);
    await settle();
    await until("its confirmation", look);
    seen.writing = false;
  };
  await step(title, checked, answers);
}

export function count(text, within) {
  return within.match(new RegExp(text, "giu"))?.length ?? 0;
}

export async function pageText(tab = page) {
  // A frame that is loading has no text yet.
  const texts = tab.frames().map((frame) => frame.evaluate(() => document.body.innerText).catch(() => ""));
  return (await Promise.all(texts)).join("\n");
}

export async function shows(text) {
  return text.test(await pageText());
}

// A sign-in's check may be in a menu that is closed.
export async function holdsText(text) {
  return (await page.getByText(text).count()) > 0 || (await page.getByLabel(text).count()) > 0;
}

// Types into a field and reads it back, since a mask or a length limit changes a value without a word.
export async function enter(control, text, { number, keys } = {}) {
  const element = await control.elementHandle();
  const comma = markOf(await language()) === "," && (await element.getAttribute("type")) !== "number";
  ensure(
    !(number && comma && /^-?[1-9]\d{0,2}\.\d{3}$/.test(text)),
    `in this locale the field may take ${text} for a number of thousands`,
  );
  await element.fill(keys ? "" : text);
  if (keys) await control.pressSequentially(text);
  // An editor has no value, and a field that sends itself may be gone.
  const holds = await element.inputValue().catch(() => text);
  // A part of a secret would not be masked.
  const shown = Object.values(secrets).some((secret) => text.includes(secret))
    ? "something else"
    : JSON.stringify(holds);
  ensure(sameEntry(text, holds, comma), `the field did not keep what was typed: it holds ${shown}`);
}

// A field may change how a value looks, but not what it is.
export function sameEntry(typed, holds, comma) {
  const bare = (text) => text.toLowerCase().replace(/[\s()/]|\b-/g, "");
  const figure = holds.replace(/[\p{Sc}%\s'’]|\b[A-Z]{3}\b/gu, "");
  const grouped = comma ? /^-?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?$/ : /^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$/;
  const plain = grouped.test(figure) ? figure.replaceAll(comma ? "." : ",", "").replace(",", ".") : figure;
  return bare(typed) === bare(holds) || same(comma ? typed.replace(",", ".") : typed, plain);
}

export async function choose(list, labels) {
  if (await list.evaluate((element) => element.localName === "select")) {
    const options = list.locator("option");
    const indexes = [];
    for (const label of labels) {
      const option = options.filter({ hasText: exactly(label) });
      indexes.push({ index: await option.evaluate((element) => element.index) });
    }
    return list.selectOption(indexes);
  }
  for (const label of labels) {
    await list.click();
    if (await list.evaluate((element) => element.matches(":read-write"))) await list.fill(label);
    await page.getByRole("option", { name: exactly(label) }).click();
  }
}

export async function upload(control, file) {
  if (await control.evaluate((element) => element.type === "file")) return control.setInputFiles(file);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles(file);
}

export async function download(control, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  save(name ?? file.suggestedFilename(), fs.readFileSync(await file.path()));
}

// Saves into the working directory, and replaces no file.
export function save(name, content) {
  const { name: stem, ext } = path.parse(name.replace(/^\.+|[\\/:\p{C}]/gu, "_"));
  let file = stem + ext;
  for (let n = 2; fs.existsSync(file); n++) file = `${stem} (${n})${ext}`;
  fs.writeFileSync(file, content, { flag: "wx" });
  console.error(`saved ${file}`);
}

export async function switchTo(fits) {
  const tabs = () => page.context().pages();
  let found;
  await until("the tab", async () => {
    for (const tab of tabs()) if (await fits(tab)) found = tab;
    return found;
  });
  seen.tabs.push(page);
  page = found;
  await page.waitForURL((address) => address.protocol !== "about:", { waitUntil: "domcontentloaded" });
}

export function isUnused(tab) {
  return tab !== page && !seen.tabs.includes(tab);
}

export function urlIs(parts) {
  const { href, pathname, search, hash } = new URL(page.url());
  const wanted = parts.join("");
  const path = pathname + (wanted.includes("?") ? search : "") + (wanted.includes("#") ? hash : "");
  return new RegExp(`^${parts.map(escaped).join(".*")}$`).test(wanted.startsWith("/") ? path : href);
}

export function same(a, b) {
  const numbers = [a, b].every((text) => /^-?\d{1,15}(\.\d+)?$/.test(text));
  return numbers ? Number(a) === Number(b) : exactly(a).test(b);
}

export function atMost(most, items) {
  ensure(items.length <= most, `the loop has ${items.length} items, and takes at most ${most}`);
  return items;
}

export function distinct(keys) {
  ensure(keys.every(Boolean) && new Set(keys).size === keys.length, "each row of a loop must have a key of its own");
  return keys;
}

export function inURL(value) {
  ensure(value !== "." && value !== "..", `${JSON.stringify(value)} cannot be a part of an address`);
  return encodeURIComponent(value);
}

export function inPath(value) {
  ensure(value !== "", "an empty value cannot be a part of a path");
  return inURL(value);
}

export function inCSS(value) {
  return value.replace(/\P{L}/gu, (character) => `\\${character.codePointAt(0).toString(16)} `);
}

// Loads the address afresh, since reloading the answer to a form would post it again.
export async function reload() {
  const address = page.url();
  await page.goto("about:blank");
  await page.goto(address);
}
