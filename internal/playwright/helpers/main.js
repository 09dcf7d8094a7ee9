export async function main() {
  let browser;
  try {
    if (notCarriedOver.length > 0) {
      throw new Error(
        `This script is not whole. Write these parts, and empty notCarriedOver:\n${notCarriedOver.join("\n")}`,
      );
    }
    readArguments();
    readSecrets();
    browser = await chromium.launch({ executablePath: process.env.BROWSER_PATH, headless: !process.env.HEADED });
    const context = await browser.newContext(contextOptions());
    context.setDefaultTimeout(seen.timeout);
    watch(context);
    page = await context.newPage();
    console.log(JSON.stringify(await flow(), null, 2));
  } catch (error) {
    console.error(masked(error.message));
    if (seen.wrote) console.error("A write may have reached the site. Look there before running this again.");
    process.exitCode = browser ? 1 : 2;
  } finally {
    await browser?.close();
  }
}

export function readArguments() {
  const options = Object.fromEntries(Object.keys(params).map((name) => [name, { type: "string", multiple: true }]));
  const given = parseArgs({ options }).values;
  for (const [name, rule] of Object.entries(params)) {
    const all = given[name] ?? rule.default;
    if (!all) throw new Error(`--${name} is missing.`);
    if (all.length !== 1 && !rule.list) throw new Error(`--${name} is given twice.`);
    for (const value of all) {
      const fault = faultOf(value, rule);
      if (fault) throw new Error(`--${name}: ${JSON.stringify(value)} ${fault}.`);
    }
    values[name] = rule.list ? all : all[0];
  }
}

export function faultOf(value, { type, min, max, options, pattern, maxLength }) {
  const form = { number: /^-?\d+(\.\d+)?$/, integer: /^-?\d+$/, boolean: /^(true|false)$/, date: /^\d{4}-\d\d-\d\d$/ };
  const rank = type === "number" || type === "integer" ? Number : String;
  if (form[type]?.test(value) === false || (type === "date" && !new Date(value).toJSON()?.startsWith(value))) {
    return `is not of type ${type}`;
  }
  if (type === "file" && !fs.existsSync(value)) return "is not a file";
  if (min && rank(value) < rank(min)) return `is below the minimum, ${min}`;
  if (max && rank(value) > rank(max)) return `is above the maximum, ${max}`;
  if (maxLength && [...value].length > maxLength) return `is longer than ${maxLength} characters`;
  if (options && !options.map(rank).includes(rank(value))) return `is not one of: ${options.join(", ")}`;
  if (pattern && !new RegExp(`^(?:${pattern})$`, "u").test(value)) return `does not match the pattern ${pattern}`;
}

export function readSecrets() {
  for (const [name, variable] of Object.entries(secretVariables)) {
    secrets[name] = process.env[variable];
    if (!secrets[name]) throw new Error(`The environment variable ${variable} is not set.`);
  }
}

// Playwright's errors quote what was typed.
export function masked(text) {
  const forms = Object.values(secrets)
    .filter(Boolean)
    .flatMap((s) => [
      s,
      JSON.stringify(s).slice(1, -1),
      encodeURIComponent(s),
      `${new URLSearchParams({ s })}`.slice(2),
    ]);
  const longestFirst = forms.sort((a, b) => b.length - a.length);
  return stripVTControlCharacters(longestFirst.reduce((rest, form) => rest.replaceAll(form, "••••"), text));
}

export function watch(context) {
  const fail = (request, how) => {
    if (seen.requests.has(request) && isOurs(request.url())) {
      seen.fault ??= `${request.method()} ${new URL(request.url()).pathname} ${how}`;
    }
  };
  const end = (request) => {
    if (seen.requests.delete(request)) seen.busyAt = Date.now();
  };
  context.on("request", (request) => {
    const { pathname } = new URL(request.url());
    const isData = ["document", "xhr", "fetch"].includes(request.resourceType());
    const endless = streams.some((start) => pathname.startsWith(start));
    if (isData && !endless && (request.method() === "GET" || isOurs(request.url()))) seen.requests.add(request);
  });
  context.on("response", (response) => {
    const [request, status] = [response.request(), response.status()];
    const refused = seen.writing && request.method() !== "GET" && status >= 400;
    if (refused || status === 429 || status >= 500) fail(request, `was answered with ${status}`);
  });
  context.on("requestfinished", end);
  context.on("requestfailed", (request) => {
    if (!request.failure().errorText.includes("ABORTED")) fail(request, "failed");
    end(request);
  });
  // The requests of a page that is left or closed never end.
  context.on("page", (tab) => {
    let [current, left] = [[], []];
    tab.on("request", (request) => current.push(request));
    tab.on("response", (response) => {
      if (response.request().isNavigationRequest() && response.frame() === tab.mainFrame()) left = [...current];
    });
    tab.on("domcontentloaded", () => {
      left.forEach(end);
      current = current.filter((request) => seen.requests.has(request));
      seen.loads++;
    });
    tab.on("close", () => current.forEach(end));
  });
  context.on("dialog", (dialog) => {
    const answer = seen.answers[0]?.to.test(dialog.message()) ? seen.answers.shift() : undefined;
    const notice = ["alert", "beforeunload"].includes(dialog.type());
    if (dialog.type() === "alert") seen.alerts.push(dialog.message());
    if (!answer && !notice) seen.fault ??= `the page asked ${JSON.stringify(dialog.message())}`;
    ((answer ? answer.accept : notice) ? dialog.accept(answer?.text) : dialog.dismiss()).catch(() => {});
  });
}

export function isOurs(address) {
  const { origin } = new URL(address);
  return origins.some((ours) => {
    const [scheme, domain] = ours.split("*");
    return domain ? origin.startsWith(scheme) && origin.endsWith(domain) : origin === ours;
  });
}

// The parser's own error would quote a part of the secret.
export function storageState(json) {
  try {
    return JSON.parse(json);
  } catch {
    throw new Error("The secret with the storage state is not JSON.");
  }
}
