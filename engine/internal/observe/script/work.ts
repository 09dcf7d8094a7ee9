// Follows the work that a page has handed to the browser, other than timers and requests.
// If none is open, and none is of a kind whose end cannot be seen, the page is taken to have nothing more to show.

/** These return a promise, whose end is that of the work. */
const promising: Record<string, string[]> = {
  Response: ["arrayBuffer", "blob", "bytes", "formData", "json", "text"],
  Blob: ["arrayBuffer", "bytes", "text"],
  CacheStorage: ["has", "keys", "match", "open"],
  Cache: ["keys", "match", "matchAll", "put"],
  CookieStore: ["get", "getAll", "set"],
  FontFace: ["load"],
  HTMLImageElement: ["decode"],
  IDBFactory: ["databases"],
  MediaDevices: ["enumerateDevices"],
  ServiceWorkerContainer: ["getRegistration", "getRegistrations"],
  StorageManager: ["estimate"],
  Permissions: ["query"],
  Scheduler: ["postTask"],
  SubtleCrypto: [
    "decrypt",
    "deriveBits",
    "deriveKey",
    "digest",
    "encrypt",
    "exportKey",
    "generateKey",
    "importKey",
    "sign",
    "verify",
  ],
};

/** After one of these, news can reach the page at any moment. */
const channels = [
  ...["Worker", "SharedWorker", "BroadcastChannel", "WebSocket", "WebSocketStream", "EventSource"],
  ...["WebTransport", "RTCPeerConnection", "FileReader", "DecompressionStream"],
];
const endless: Record<string, string[]> = {
  Blob: ["stream"],
  Clipboard: ["read", "readText", "write", "writeText"],
  Document: ["startViewTransition"],
  Geolocation: ["getCurrentPosition", "watchPosition"],
  History: ["back", "forward", "go"],
  HTMLCanvasElement: ["toBlob"],
  IDBFactory: ["open"],
  LockManager: ["request"],
  Navigation: ["back", "forward", "traverseTo"],
  ReadableStream: ["getReader", "pipeTo", "values"],
  ServiceWorkerContainer: ["register"],
  StorageManager: ["getDirectory"],
};

let promises = 0;
let messages = 0;
/** When the page last began to scroll, which may go on by itself for a while. */
let scrolledAt = Number.NEGATIVE_INFINITY;
const scrollMs = 300;
let opaque = false;
const frames = new Set<number>();
const ports = new WeakSet<MessagePort>();
const idles = new Set<number>();

type Call = (...args: unknown[]) => unknown;

/** Puts a handler around a function, if this browser and this origin have it. */
function wrap(owner: object | undefined, name: string, handler: ProxyHandler<Call>): void {
  const original = owner && Reflect.get(owner, name);
  if (owner && original) Reflect.set(owner, name, new Proxy(original, handler));
}

function wrapAll(methods: Record<string, string[]>, handler: ProxyHandler<Call>): void {
  for (const [type, names] of Object.entries(methods))
    for (const name of names) wrap(Reflect.get(window, type)?.prototype, name, handler);
}

const counted: ProxyHandler<Call> = {
  apply(original, self, args) {
    const promise = Reflect.apply(original, self, args) as Promise<unknown>;
    promises++;
    return promise.finally(() => promises--);
  },
};

const noted: ProxyHandler<Call> = {
  apply(original, self, args) {
    opaque = true;
    return Reflect.apply(original, self, args);
  },
  construct(original, args, target) {
    opaque = true;
    return Reflect.construct(original, args, target);
  },
};

function followCallbacks(request: string, cancel: string, open: Set<number>): void {
  wrap(window, request, {
    apply(original, self, [callback, ...rest]) {
      const run = (...args: unknown[]): unknown => {
        open.delete(id);
        return (callback as Call)(...args);
      };
      const id = Reflect.apply(original, self, [typeof callback === "function" ? run : callback, ...rest]) as number;
      open.add(id);
      return id;
    },
  });
  wrap(window, cancel, {
    apply(original, self, args) {
      open.delete(args[0]);
      return Reflect.apply(original, self, args);
    },
  });
}

// Schedulers, such as React's, send themselves a message to go on with their work.
wrap(window, "MessageChannel", {
  construct(original, args, target) {
    const channel = Reflect.construct(original, args, target) as MessageChannel;
    for (const port of [channel.port1, channel.port2]) {
      ports.add(port);
      port.addEventListener("message", () => (messages = Math.max(0, messages - 1)));
    }
    return channel;
  },
});
wrap(MessagePort.prototype, "postMessage", {
  apply(original, self, args) {
    Reflect.apply(original, self, args);
    if (ports.has(self)) messages++;
  },
});
followCallbacks("requestAnimationFrame", "cancelAnimationFrame", frames);
followCallbacks("requestIdleCallback", "cancelIdleCallback", idles);
wrapAll(promising, counted);
wrapAll(endless, noted);
wrap(AbortSignal, "timeout", noted);
const scrolling: ProxyHandler<Call> = {
  apply(original, self, args) {
    scrolledAt = performance.now();
    return Reflect.apply(original, self, args);
  },
};
const scrolls = ["scroll", "scrollBy", "scrollIntoView", "scrollTo"];
wrapAll({ Element: scrolls }, scrolling);
for (const name of scrolls) wrap(window, name, scrolling);
wrap(window, "createImageBitmap", counted);
for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"])
  wrap(globalThis.WebAssembly, name, counted);
for (const name of channels) {
  wrap(window, name, noted);
  const type = Reflect.get(window, name);
  if (type) type.prototype.constructor = type;
}

// Typing can move things with no change of the DOM. A page that watches for that, or that scrolls, hears of it only when it is next drawn.
const request = window.requestAnimationFrame;
const awaitFrame = (): void => void request(() => {});
for (const name of ["IntersectionObserver", "ResizeObserver"])
  wrap(window, name, {
    construct(original, args, target) {
      addEventListener("input", awaitFrame, true);
      return Reflect.construct(original, args, target);
    },
  });
for (const name of ["scrollLeft", "scrollTop"]) {
  const property = Object.getOwnPropertyDescriptor(Element.prototype, name);
  wrap(property, "set", {
    apply(original, self, args) {
      awaitFrame();
      return Reflect.apply(original, self, args);
    },
  });
  if (property) Object.defineProperty(Element.prototype, name, property);
}

export function openWork(): { open: number; opaque: boolean } {
  return {
    open: promises + messages + frames.size + idles.size,
    opaque: opaque || performance.now() - scrolledAt < scrollMs,
  };
}
