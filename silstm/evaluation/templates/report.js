"use strict";
// Only a page of mistakes is ever built, and the data enters it as text nodes alone.
const PAGE = 100;
const { labels, mistakes } = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const [list, count, more] = ["list", "count", "more"].map((id) => document.getElementById(id));
let matches = [];

for (const mistake of mistakes) {
  const slots = [...mistake.gold.pieces, ...mistake.predicted.pieces].filter((piece) => piece.name);
  const words = [mistake.text, mistake.session, ...slots.flatMap((slot) => [slot.name, slot.value])];
  mistake.words = words.join("\n").toLowerCase();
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

function card({ kind, session, place, confidence, gold, predicted, history }) {
  const facts = [session && `session ${session}`, place];
  if (confidence !== null) facts.push(`confidence ${(100 * confidence).toFixed(1)}%`);
  const about = facts.filter(Boolean).join(" · ");
  const head = history.length
    ? element("details", "", element("summary", "", about), ...history.map(earlier))
    : element("p", "", about);
  const side = (title, { intents, pieces }, style) =>
    line(title, element("span", style, intents.join(" + ")), pieces.map(highlighted));
  const style = kind === "intent" ? "bad" : "";
  return element("article", "", head, side("gold", gold, ""), side("predicted", predicted, style));
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...matches.slice(shown, shown + PAGE).map(card));
  more.hidden = list.childElementCount === matches.length;
}

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  const search = wanted.search.trim().toLowerCase();
  const has = (mistake, side) => !wanted[side] || mistake[side].intents.includes(labels[wanted[side]]);
  matches = mistakes.filter(
    (mistake) =>
      mistake.words.includes(search) &&
      (!wanted.kind || mistake.kind === wanted.kind) &&
      has(mistake, "gold") &&
      has(mistake, "predicted"),
  );
  if (wanted.order) matches.sort((a, b) => b.confidence - a.confidence);
  const [found, all] = [matches, mistakes].map((items) => items.length.toLocaleString("en"));
  count.textContent = mistakes.length ? `${found} of ${all}` : "Every turn is right.";
  list.replaceChildren();
  showMore();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
for (const cell of document.querySelectorAll("#confusion a")) {
  cell.addEventListener("click", () => {
    form.reset();
    form.elements.kind.value = "intent";
    form.elements.gold.value = cell.dataset.gold;
    form.elements.predicted.value = cell.dataset.predicted;
    filter();
  });
}
filter();
