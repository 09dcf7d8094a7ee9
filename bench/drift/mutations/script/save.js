// Returns the rendered page as one file, with the styles that it uses and nothing that runs or loads.
() => {
  const inert = (css) => css.replace(/url\((?!["']?(data:|#))[^)]*\)/g, "none");
  const used = (selector) => {
    try {
      return document.querySelector(selector.replace(/::?(before|after|placeholder|hover|focus(-\w+)?|active|checked)\b/g, ""));
    } catch {
      return true;
    }
  };
  const rules = (sheet) =>
    [...sheet.cssRules].map((rule) => {
      if (rule instanceof CSSImportRule) return rules(rule.styleSheet);
      if (rule instanceof CSSFontFaceRule || rule instanceof CSSKeyframesRule) return "";
      return rule instanceof CSSStyleRule && !used(rule.selectorText) ? "" : `${rule.cssText}\n`;
    }).join("");
  const style = document.createElement("style");
  style.textContent = inert([...document.styleSheets, ...document.adoptedStyleSheets].map(rules).join(""));

  for (const input of document.querySelectorAll("input")) {
    input.setAttribute("value", input.value);
    input.toggleAttribute("checked", input.checked);
  }
  for (const option of document.querySelectorAll("option")) option.toggleAttribute("selected", option.selected);

  const copy = document.documentElement.cloneNode(true);
  for (const el of copy.querySelectorAll("script, noscript, style, link, base, iframe, object, embed, meta:not([charset])")) el.remove();
  for (const el of copy.querySelectorAll("*")) {
    for (const { name, value } of [...el.attributes]) {
      const local = value.replaceAll(location.origin, "");
      if (/^(on|src|poster$|ping$|autofocus$)/.test(name)) el.removeAttribute(name);
      else if (/(href|action)$/.test(name) && (/^([a-z]+:|\/\/)/i.test(local) || !el.matches("a, form, button"))) el.setAttribute(name, local.replace(/^[^#]*#?/, "#"));
      else if (name === "style" || local !== value) el.setAttribute(name, inert(local));
    }
  }
  copy.querySelector("head").append(style);
  return `<!doctype html>${copy.outerHTML}`;
}
