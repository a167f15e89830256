"use strict";
// Only a page of turns is ever built, and the data enters it as text nodes alone.
const PAGE = 100;
const turns = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const [list, count, more] = ["list", "count", "more"].map((id) => document.getElementById(id));
const only = document.getElementById("only");
// A right turn is listed only when asked for, as the figure that counts it does.
const mistakes = turns.filter((turn) => turn.kind !== "span");
const ifNone = count.textContent;
let matches = [];
let tag = null; // of the figure whose turns are shown, as JSON

for (const turn of turns) {
  const lines = turn.sides.flatMap((side) => side.lines);
  const slots = lines.flatMap((line) => [...line.pieces, ...(line.arguments ?? [])]).filter((piece) => piece.name);
  const names = [...lines.map((line) => line.intent), ...slots.flatMap((slot) => [slot.name, slot.value])];
  turn.words = [turn.text, turn.session, turn.turn_kind, ...names].join("\n").toLowerCase();
  turn.tags = turn.tags.map((each) => JSON.stringify(each));
}

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function highlighted(piece) {
  if (typeof piece === "string") return piece;
  const value = piece.value === piece.text ? "" : element("b", "", ` → ${piece.value}`);
  const name = element("small", "", piece.name);
  return element("mark", piece.agreed ? "" : "differs", piece.text, value, name);
}

function argument({ name, value, origin, agreed }) {
  return element("code", agreed ? "" : "differs", `${name}=${value}`, origin ? element("small", "", origin) : "");
}

function line(title, intents, pieces) {
  const text = Object.assign(element("span", "text", ...pieces), { lang: "zh" });
  return element("div", "line", element("small", "", title), intents, text);
}

function earlier([text, gold, predicted], index, history) {
  const [expected, found] = [gold.join(" + "), predicted.join(" + ")];
  const wrong = expected === found ? "" : element("span", "bad", ` → ${found}`);
  return line(`−${history.length - index}`, element("span", "", expected, wrong), [text]);
}

function requests({ title, wrong, lines }) {
  return lines.map(({ intent, pieces, arguments: given = [], remarks = [] }, index) => {
    const name = element("span", wrong ? "bad" : "", intent);
    const call = [...given.map(argument), ...(remarks.length ? [element("em", "", remarks.join("; "))] : [])];
    const shown = [...pieces.map(highlighted), call.length ? element("span", "call", ...call) : ""];
    return line(lines.length > 1 ? `${title} ${index + 1}` : title, name, shown);
  });
}

function card({ kind, turn_kind: turnKind, session, place, confidence, sides, history }) {
  const verdict = element("b", "", form.elements.kind.querySelector(`[value=${kind}]`).text.trim());
  const facts = [turnKind, session && `session ${session}`, place];
  if (confidence !== null) facts.push(`confidence ${(100 * confidence).toFixed(1)}%`);
  const about = [verdict, ...facts.filter(Boolean).map((fact) => ` · ${fact}`)];
  const head = history.length
    ? element("details", "", element("summary", "", ...about), ...history.map(earlier))
    : element("p", "", ...about);
  return element("article", kind, head, ...sides.flatMap(requests));
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...matches.slice(shown, shown + PAGE).map(card));
  more.hidden = list.childElementCount === matches.length;
}

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  const search = wanted.search.trim().toLowerCase();
  matches = (tag || wanted.kind ? turns : mistakes).filter(
    (turn) =>
      (!tag || turn.tags.includes(tag)) &&
      turn.words.includes(search) &&
      (!wanted.kind || turn.kind === wanted.kind) &&
      turn.sides.every(({ title, intents }) => !wanted[title] || intents.includes(wanted[title])),
  );
  if (wanted.order) matches.sort((a, b) => b.confidence - a.confidence);
  const among = matches.some((turn) => turn.kind === "span") ? turns : mistakes;
  const [found, all] = [matches, among].map((items) => items.length.toLocaleString("en"));
  count.textContent = among.length ? `${found} of ${all}` : ifNone;
  only.hidden = !tag;
  list.replaceChildren();
  showMore();
}

function showOnly(wanted) {
  tag = wanted && JSON.stringify(wanted);
  const [noun, ...names] = wanted ?? [];
  only.firstChild.textContent = `Counted for ${names.length > 1 ? names.join(" → ") : `the ${noun} ${names[0]}`}`;
  filter();
}

form.addEventListener("input", ({ target }) => (target.name === "order" ? filter() : showOnly(null)));
only.querySelector("button").addEventListener("click", () => showOnly(null));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
for (const link of document.querySelectorAll("a[data-tag]")) {
  link.addEventListener("click", () => {
    form.reset();
    showOnly(JSON.parse(link.dataset.tag));
  });
}
filter();
