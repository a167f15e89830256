"use strict";
// Only a page of turns is ever built, and the data enters it as text nodes alone.
const PAGE = 100;
const turns = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const [list, count, more] = ["list", "count", "more"].map((id) => document.getElementById(id));
let matches = [];

for (const turn of turns) {
  const lines = turn.sides.flatMap((side) => side.lines);
  const slots = lines.flatMap((line) => line.pieces).filter((piece) => piece.name);
  const names = [...lines.map((line) => line.intent), ...slots.flatMap((slot) => [slot.name, slot.value])];
  turn.words = [turn.text, turn.session, ...names].join("\n").toLowerCase();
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
  return lines.map(({ intent, pieces }, index) => {
    const name = element("span", wrong ? "bad" : "", intent);
    return line(lines.length > 1 ? `${title} ${index + 1}` : title, name, pieces.map(highlighted));
  });
}

function card({ kind, session, place, confidence, sides, history }) {
  const facts = [form.elements.kind.querySelector(`[value=${kind}]`).text.trim(), session && `session ${session}`, place];
  if (confidence !== null) facts.push(`confidence ${(100 * confidence).toFixed(1)}%`);
  const about = facts.filter(Boolean).join(" · ");
  const head = history.length
    ? element("details", "", element("summary", "", about), ...history.map(earlier))
    : element("p", "", about);
  return element("article", "", head, ...sides.flatMap(requests));
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...matches.slice(shown, shown + PAGE).map(card));
  more.hidden = list.childElementCount === matches.length;
}

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  const search = wanted.search.trim().toLowerCase();
  matches = turns.filter(
    (turn) =>
      turn.words.includes(search) &&
      (!wanted.kind || turn.kind === wanted.kind) &&
      turn.sides.every(({ title, intents }) => !wanted[title] || intents.includes(wanted[title])),
  );
  if (wanted.order) matches.sort((a, b) => b.confidence - a.confidence);
  const [found, all] = [matches, turns].map((items) => items.length.toLocaleString("en"));
  if (turns.length) count.textContent = `${found} of ${all}`;
  list.replaceChildren();
  showMore();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
for (const link of document.querySelectorAll("a[data-filters]")) {
  link.addEventListener("click", () => {
    form.reset();
    for (const [name, value] of Object.entries(JSON.parse(link.dataset.filters))) form.elements[name].value = value;
    filter();
  });
}
filter();
