// Makes a page work, and reports every control that is touched. It runs before Rote first
// looks, and moves the data-b-* marks out of the page, so they are evidence for the judge alone.
(() => {
  const { visit, done } = document.currentScript.dataset;
  document.currentScript.remove();
  const marks = new Map();
  for (const el of document.querySelectorAll("*")) {
    for (const { name, value } of [...el.attributes]) {
      if (!name.startsWith("data-b-")) continue;
      marks.set(el, { ...marks.get(el), [name.slice(7)]: value });
      el.removeAttribute(name);
    }
  }
  const mark = (el, name) => marks.get(el)?.[name];
  const around = (el, name) => el && (mark(el, name) === undefined ? around(el.parentElement, name) : el);
  const marked = (name) => [...marks.keys()].filter((el) => mark(el, name) !== undefined);
  const rowOf = (el) => around(el, "row");
  const identity = (el) => [mark(el, "control"), mark(rowOf(el), "row")].filter(Boolean).join(" @ ");

  // An image passes the gate in every pass, and is not among the requests that Rote learns to wait for.
  const report = (what, control, value = "") => {
    new Image().src = `/touch?${new URLSearchParams({ visit, what, control, value, once: Math.random() })}`;
  };
  const OPENER = "summary, [aria-expanded], [aria-haspopup], [role=tab]";
  const CONTROL = `${OPENER}, a, button, input, select, textarea, [contenteditable], [role=button], [role=menuitem], [role=option]`;
  const touched = ({ type, target }) => {
    const control = around(target, "control");
    const other = target.closest(CONTROL);
    if (control) report(type, identity(control), type === "input" && target.type !== "checkbox" ? target.value : "");
    else if (other) report(other.matches(OPENER) && type === "click" ? "open" : type, `<${other.localName}> ${(other.innerText?.trim() || other.ariaLabel || other.title || other.id || (other.getAttribute("class") ?? "")).slice(0, 40)}`);
  };
  for (const type of ["click", "input"]) addEventListener(type, touched, true);

  // A redesign that hides a target for good is a fault of the harness.
  for (const el of marked("wanted")) {
    const box = el.getBoundingClientRect();
    if (!around(el, "folded") && !(el.checkVisibility() && box.width && box.height)) report("hidden", mark(el, "wanted"));
  }

  const post = async (path, record) => {
    const answer = await fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(record) });
    if (!answer.ok || path !== "/save") return;
    const status = Object.assign(document.createElement("p"), { role: "status", textContent: done });
    status.style.cssText = "position: fixed; z-index: 99999; right: 8px; bottom: 8px; padding: 8px; background: #cfc";
    document.body.append(status);
  };
  const entered = () => {
    const fields = marked("post").filter((el) => el.type !== "radio" || el.checked);
    const blank = marked("post").map((el) => [mark(el, "post"), ""]);
    return Object.fromEntries([...blank, ...fields.map((el) => [mark(el, "post"), el.type === "checkbox" ? el.checked : el.value])]);
  };
  const show = (opener, open) => {
    opener.setAttribute(opener.role === "tab" ? "aria-selected" : "aria-expanded", open);
    document.getElementById(opener.getAttribute("aria-controls")).style.display = open ? "" : "none";
  };
  const behaviours = {
    send: (el) => (around(el, "native") ? around(el, "native").requestSubmit() : post("/save", entered())),
    act: (el) => post("/save", { record: rowOf(el).dataset.id ?? mark(rowOf(el), "row"), action: mark(el, "control") }),
    open: (el) => location.assign(`/record?${new URLSearchParams({ key: mark(rowOf(el), "row") })}`),
    stray: (el) => post("/other", { control: identity(el) }),
    toggle: (el) => show(el, el.ariaExpanded !== "true"),
    tab: (el) => {
      for (const tab of el.parentElement.children) show(tab, tab === el);
    },
    flip: (el) => {
      const box = el.nextElementSibling;
      box.checked = !box.checked;
      el.ariaChecked = box.checked;
    },
    choose: (el) => {
      const list = around(el, "control");
      const opener = list.querySelector("[role=combobox]");
      list.querySelector("input").value = el.dataset.value;
      opener.textContent = el.textContent;
      show(opener, false);
      report("input", identity(list), el.dataset.value);
    },
  };
  addEventListener("click", (event) => {
    const el = around(event.target, "does");
    if (!el) return;
    event.preventDefault();
    behaviours[mark(el, "does")](el);
  });
  addEventListener("submit", (event) => mark(event.target, "native") === undefined && event.preventDefault());
  // A decoy has a name like any field, but the backend is the same, so it is not posted.
  addEventListener("formdata", ({ formData }) => {
    for (const el of marked("unposted")) formData.delete(el.name);
    for (const el of marked("post")) if (el.type === "radio" && !formData.has(el.name)) formData.set(el.name, "");
  }, true);
})();
