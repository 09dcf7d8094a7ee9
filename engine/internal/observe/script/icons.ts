import { classOf, is } from "./dom";

const iconSet =
  /^(?:fa|bi|mdi|ti|pi|ri|la|ph|lucide|feather|octicon|glyphicon|anticon|ion(?:-md|-ios)?|(?:[\w-]*-)?icon)-+(.+)$/;
const notAShape =
  /^(fw|lg|sm|xs|xl|\dx|solid|regular|light|brands|spin|button|btn|only|left|right|small|large|wrapper|container|\d+)$/;

/** What the icons in a control are called by those who drew them: "trash" for fa-trash, #icon-trash or trash.svg. */
export function iconNames(control: HTMLElement): string[] {
  const names: string[] = [];
  for (const el of [control, ...control.querySelectorAll<HTMLElement>("i, span, svg, use, img, [icon]")].slice(0, 12)) {
    const classes = classOf(el).split(/\s+/);
    names.push(...classes.map((name) => iconSet.exec(name)?.[1] ?? ""));
    if (is(el, "i") && classes.includes("icon")) names.push(classes.filter((name) => name !== "icon").join(" "));
    names.push(el.getAttribute("data-icon") ?? el.getAttribute("icon") ?? "");
    names.push(/^(\w+)Icon$/.exec(el.getAttribute("data-testid") ?? "")?.[1] ?? "");
    const file = el.localName === "use" || el.matches("img, input") ? sourceOf(el) : "";
    names.push(/([\w-]+)(\.\w+)?$/.exec(file)?.[1]?.replace(/^(icon|ico|ic|btn)[-_]/, "") ?? "");
  }
  return names
    .filter((name) => !notAShape.test(name))
    .map((name) =>
      name
        .replace(/([a-z])([A-Z])/g, "$1 $2")
        .replace(/[-_ ]+/g, " ")
        .replace(/( (o|alt|fill|filled|line|outline|outlined|solid|rounded|\d+))+$/i, ""),
    );
}

function sourceOf(el: HTMLElement): string {
  const source = ["href", "xlink:href", "src"].map((name) => el.getAttribute(name)).find(Boolean) ?? "";
  return source.startsWith("data:") ? "" : source.replace(/\?[^#]*/, "");
}
