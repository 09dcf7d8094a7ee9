// Runs in a world of its own, where the page's scripts can neither see nor alter it.
// It collects facts; the engine decides.
import { activity, watchPage } from "./activity";
import { controls } from "./controls";
import { boxesOf } from "./cover";
import { labelled } from "./labelled";
import { choose, keyed } from "./rows";
import { surroundings } from "./surroundings";
import { tables } from "./tables";
import { pageText } from "./text";
import { assign, attach, beginTyping, clickMissed, guardClick, readBack, ticket } from "./ticket";
import { pageValues } from "./values";

const calls = {
  activity,
  assign,
  attach,
  beginTyping,
  boxesOf,
  choose,
  clickMissed,
  controls,
  guardClick,
  keyed,
  labelled,
  pageText,
  pageValues,
  readBack,
  surroundings,
  tables,
  ticket,
};

if (window === window.top) {
  watchPage();
  Object.assign(globalThis, {
    rote: (name: keyof typeof calls, args: unknown[]): string =>
      JSON.stringify(Reflect.apply(calls[name], null, args) ?? null),
  });
}
