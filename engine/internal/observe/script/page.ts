// Runs in a world of its own, where the page's scripts can neither see nor alter it.
// It collects facts; the engine decides.
import { activity, advance, watchPage } from "./activity";
import { calendar } from "./calendar";
import { controls, emptied, listed, startRefsAt, texts } from "./controls";
import { boxesOf } from "./cover";
import { watchInput } from "./drawing";
import { changedEntries, forgetEntries } from "./entries";
import { frames, noteOwner, through } from "./frames";
import * as hand from "./hand";
import {
  assign,
  attach,
  blur,
  copy,
  focusField,
  giveFile,
  paste,
  readBack,
  type State,
  stateOf,
  take,
  takeFocus,
} from "./input";
import { survey } from "./labelled";
import { lists } from "./lists";
import { challenge, dialogHasKeys, notice } from "./notices";
import { openers, phrases } from "./openers";
import { afterChoice, beforeOpening, offers, relistOpener, scrollOffers, searchField } from "./options";
import { isPicked, outline, pick } from "./outline";
import { nearList, pagerOf, statedTotal } from "./pagers";
import { places } from "./places";
import { answeredClick, arrangement, endGuard, guardAround, guardClick } from "./pointer";
import { relist } from "./relist";
import { rest } from "./rest";
import { noteRoot } from "./roots";
import { choose, keyed } from "./rows";
import { reveal, scroll, scrollAll } from "./scroll";
import { listChanged, scrollList } from "./shown";
import { surroundings } from "./surroundings";
import { pageText } from "./text";
import { aim, ticket, ticketElement } from "./ticket";
import { beforeTip, forgetTips, noteTip } from "./tips";
import { pageValues } from "./values";

function state(ref: number): State | null {
  const el = listed.get(ref)?.el;
  return el?.isConnected ? stateOf(el) : null;
}

function afterTip(): boolean {
  const el = ticketElement();
  return el !== null && noteTip(el);
}

const calls = {
  ...{ afterTip, beforeTip, forgetTips },
  ...{ activity, advance, boxesOf, challenge, dialogHasKeys, frames, notice, pageText, pageValues, rest, state },
  ...{ choose, controls, emptied, keyed, openers, phrases, relist, startRefsAt, surroundings, texts },
  ...{ isPicked, outline, pick },
  ...{ listChanged, lists, nearList, pagerOf, places, scrollList, statedTotal, survey },
  ...hand,
  ...{ aim, answeredClick, arrangement, endGuard, guardAround, guardClick, through, ticket },
  ...{ assign, attach, blur, changedEntries, copy, focusField, forgetEntries, paste, readBack, take, takeFocus },
  ...{
    afterChoice,
    beforeOpening,
    calendar,
    offers,
    relistOpener,
    reveal,
    scroll,
    scrollAll,
    scrollOffers,
    searchField,
  },
  // These take a node that only the browser's protocol can name.
  ...{ giveFile, noteOwner, noteRoot },
};

// The script of a frame serves the frames of its origin within it.
const serves = window.frameElement === null;
if (serves) {
  watchPage();
  watchInput();
}
Object.assign(globalThis, {
  roteServes: serves,
  roteDocument: (): Document | null => (document.readyState === "loading" ? null : document),
  rote(this: unknown, name: keyof typeof calls, args: string): string | Promise<string> {
    const node = (this as Node | undefined)?.nodeType ? [this] : [];
    const result = Reflect.apply(calls[name], null, [...node, ...JSON.parse(args)]) ?? null;
    return result instanceof Promise ? result.then(JSON.stringify) : JSON.stringify(result);
  },
});
