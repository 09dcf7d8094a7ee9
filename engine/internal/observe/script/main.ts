// Runs in the page's own world, for what cannot be seen from another.
import { shadowEvent } from "./events";
import "./timers";

// A closed root is known only to the script that attaches it, and an event hides what lies in one.
// So a marker is shown to the other world first, and then put in the root, which is still empty.
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(original, self, args) {
    const root: ShadowRoot = Reflect.apply(original, self, args);
    let view: Window = window;
    while (view.frameElement) view = view.parent;
    const marker = document.createComment("");
    view.dispatchEvent(new FocusEvent(shadowEvent, { relatedTarget: marker }));
    root.append(marker);
    view.dispatchEvent(new FocusEvent(shadowEvent));
    marker.remove();
    return root;
  },
});
