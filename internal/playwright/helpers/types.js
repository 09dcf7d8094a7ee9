// The digits of a figure, with a decimal point. One that the language does not settle is refused.
export function decimal(text) {
  const sign = /^\s*\(.*\)\s*$|^\D*[-−]|[-−]\s*$/.test(text) ? "-" : "";
  const figure = text.replace(/^[\s(+−-]+|[\s)−-]+$/g, "").replace(/[\s'’](?=\d{3}\b)/g, "");
  const readings = {
    ".": /^(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(figure) && figure.replaceAll(",", ""),
    ",": /^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/.test(figure) && figure.replaceAll(".", "").replace(",", "."),
  };
  let digits = readings["."] || readings[","];
  if (readings["."] && readings[","] && readings["."] !== readings[","]) {
    const unsettled = !seen.language && figure.includes(".");
    digits = !unsettled && readings[markOf(seen.language)];
    agree("number", markOf(seen.language), text);
  } else if (!readings["."] !== !readings[","]) {
    agree("number", readings["."] ? "." : ",");
  }
  ensure(digits, `${JSON.stringify(text)} is not a number, or could be two`);
  return sign + digits;
}

export async function language() {
  return locale || (await page.evaluate(() => document.documentElement.lang));
}

// A page can name anything as its language.
export function localeOf(name) {
  try {
    return new Intl.Locale(name.replace("_", "-"));
  } catch {
    return new Intl.Locale("en");
  }
}

export function markOf(name) {
  return (1.5).toLocaleString(localeOf(name))[1];
}

// Notes the form of a number or date. One that only the language settled, open, must not differ from what its neighbours show.
export function agree(kind, form, open) {
  seen.forms[kind] ??= { all: new Set() };
  const forms = seen.forms[kind];
  forms.all.add(form);
  forms.open ??= open;
  ensure(
    !forms.open || forms.all.size === 1,
    `${JSON.stringify(forms.open)} could be read in two ways, and the values beside it do not follow the locale`,
  );
}

export function asNumber(text) {
  if (!text) return null;
  const digits = plainNumber(text);
  ensure(digits.replace(/\D/g, "").length <= 15, `${text} has too many digits for JavaScript`);
  return Number(digits);
}

export function asInteger(text) {
  const number = asNumber(text);
  ensure(number === null || Number.isInteger(number), `${JSON.stringify(text)} is not a whole number`);
  return number;
}

export function asMoney(text) {
  if (!text) return null;
  const [unit] = text.match(/\b[A-Z]{3}\b|[$€£¥]/) ?? [""];
  const { region } = localeOf(seen.language).maximize();
  const dollar = "CAD AUD NZD SGD HKD MXN ARS CLP COP".split(" ").find((code) => code.startsWith(region)) ?? "USD";
  const currency = { $: dollar, "€": "EUR", "£": "GBP", "¥": region === "CN" ? "CNY" : "JPY" }[unit] ?? unit;
  return { amount: decimal(text.replace(unit, "")), currency: currency || null };
}

export function asBoolean(text) {
  if (!text) return null;
  ensure(/^(yes|no|true|false|on|off)$/i.test(text), `${JSON.stringify(text)} is not yes or no`);
  return /^(yes|true|on)$/i.test(text);
}

export function asDate(text) {
  if (!text) return null;
  const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
  const forms = [
    /^(?<y>\d{4})-(?<m>\d\d)-(?<d>\d\d)(?!\d)/,
    /^(?<d>\d\d?)\.(?<m>\d\d?)\.(?<y>\d{4})\b/,
    /^(?<m>[a-z]{3})[a-z]*\.? (?<d>\d\d?),? (?<y>\d{4})\b/,
    /^(?<d>\d\d?)[ -](?<m>[a-z]{3})[a-z]*[ -](?<y>\d{4})\b/,
  ];
  const [first, second] = text.split("/").map(Number);
  const place = localeOf(seen.language);
  // Plain "en" is on pages of every country.
  const local = place.region === "US" ? "month" : !["US", "CA"].includes(place.maximize().region) && "day";
  const shown = first > 12 ? "day" : (second > 12 || first === second) && "month";
  const order = shown || local;
  if (order === "day") forms.push(/^(?<d>\d\d?)\/(?<m>\d\d?)\/(?<y>\d{4})\b/);
  if (order === "month") forms.push(/^(?<m>\d\d?)\/(?<d>\d\d?)\/(?<y>\d{4})\b/);
  if (order && second && first !== second) agree("date", order, shown ? undefined : text);
  const found = forms.map((form) => text.toLowerCase().match(form)).find(Boolean);
  // Only a time may follow, and no second date.
  const whole = found && /^([\s,t]+(at )?\d\d?:\d\d.*)?$/i.test(text.slice(found[0].length));
  const { y, m, d } = whole ? found.groups : {};
  const day = [y, months.indexOf(m) + 1 || m, d].map((part) => `${part}`.padStart(2, "0")).join("-");
  ensure(y && new Date(day).toJSON()?.startsWith(day), `${JSON.stringify(text)} is not a date, or could be two`);
  return day;
}

export function asURL(text) {
  return text ? new URL(text, page.url()).href : null;
}

// Reads with the numbers of the flow's locale, or else of the page's language.
export async function reading(title, read) {
  try {
    Object.assign(seen, { language: await language(), forms: {} });
    return await read();
  } catch (error) {
    throw new Error(`${title}: ${error.message}`);
  }
}

export function builtInDate(name) {
  const today = new Date(seen.started).toLocaleDateString("sv", { timeZone: timezone });
  const start = `${today.slice(0, 8)}01`;
  return {
    today,
    yesterday: date(today, { days: -1 }),
    tomorrow: date(today, { days: 1 }),
    month_start: start,
    month_end: date(date(start, { months: 1 }), { days: -1 }),
    last_month_start: date(start, { months: -1 }),
    last_month_end: date(start, { days: -1 }),
  }[name];
}

// A month after January 31 is February's last day.
export function date(from, { days = 0, months = 0, format = "YYYY-MM-DD" }) {
  const [y, m, d] = from.split("-").map(Number);
  const last = new Date(Date.UTC(y, m + months, 0)).getUTCDate();
  const day = new Date(Date.UTC(y, m - 1 + months, Math.min(d, last) + days));
  const [YYYY, MM, DD] = day.toISOString().slice(0, 10).split("-");
  const MMMM = day.toLocaleString("en", { month: "long", timeZone: "UTC" });
  const parts = { YYYY, YY: YYYY.slice(2), MMMM, MMM: MMMM.slice(0, 3), MM, M: Number(MM), DD, D: Number(DD) };
  return format.replace(/YYYY|YY|MMMM|MMM|MM|M|DD|D/g, (part) => parts[part]);
}

export function present(text) {
  ensure(text, "it is blank");
  return text;
}

export function plainNumber(text) {
  return decimal(text.replace(/[$€£¥%]/g, ""));
}

// In "25 of 130" it is the second number.
export function asTotal(text) {
  return asInteger(present(text).replace(/^.*\bof\s+(\d[\d.,]*\d|\d).*$/i, "$1"));
}
