// A turn's explanation, which is asked for when it is first opened.

import { element, intentName, percent } from "./cards.js";

const FULL_WEIGHT = 4; // log odds: the darkest shade, unless a word weighs more

const row = (label, ...content) => [element("dt", "", label), element("dd", "", ...content)];
const chip = (text, note) => element("span", "chip", text, " ", element("small", "", note));
const names = (turn) => turn.intents.map(({ name }) => intentName(name)).join(" + ");

function decider({ decided_by, rule }) {
  if (rule) return [`The rule at ${rule.path}, line ${rule.line}: `, element("code", "", rule.template)];
  if (decided_by === "example") return ["A training example with the same text"];
  return [decided_by === "empty" ? "Nothing: the turn has no words" : "The network"];
}

function wordChips(words) {
  const peak = Math.max(FULL_WEIGHT, ...words.map(({ weight }) => Math.abs(weight)));
  return words.map(({ text, weight, without }) => {
    const made = chip(text, `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(1)}`);
    made.classList.add("word", weight < 0 ? "against" : "for");
    made.style.setProperty("--weight", Math.abs(weight) / peak);
    made.title = `Without it, the intent has ${percent(without)}`;
    return made;
  });
}

function requestRows(request) {
  const ranking = request.ranking.map((r) => chip(intentName(r.name), percent(r.confidence)));
  const rows = row("Decided by", ...decider(request));
  if (ranking.length) rows.push(...row("Network's ranking", ...ranking));
  if (request.words.length) rows.push(...row("Words, in log odds", ...wordChips(request.words)));
  if (request.without_memory !== null) {
    const [after, before] = [request.with_memory, request.without_memory].map(percent);
    rows.push(...row("Memory's effect", `${intentName(request.intent)}: ${before} → ${after}`));
  }
  return rows;
}

function memory({ state, turn, without_memory: alone }) {
  if (!alone) return "Empty";
  const held = [state.intent, state.interrupted && "a turn out of scope"].filter(Boolean);
  const isSame = names(alone) === names(turn);
  return `After ${held.join(", then ")}. Without it: ${isSame ? "the same intent" : names(alone)}`;
}

function sections(explanation) {
  const { requests, matches } = explanation;
  const found = matches.map(({ text, value, slot, exact }) =>
    chip(text === value ? text : `${text} → ${value}`, exact ? slot : `${slot}, by sound`),
  );
  const shared = [...row("Memory", memory(explanation)), ...row("Thesauri", ...(found.length ? found : ["No match"]))];
  if (requests.length === 1) return [element("dl", "", ...requestRows(requests[0]), ...shared)];
  const each = requests.flatMap((request) => [
    element("h3", "", `${request.text} · ${intentName(request.intent)}`),
    element("dl", "", ...requestRows(request)),
  ]);
  return [...each, element("h3", "", "The whole turn"), element("dl", "", ...shared)];
}

export function why(explain, turn) {
  const body = element("div", "");
  const made = element("details", "why", element("summary", "", "Why?"), body);
  let isShown = false;
  made.ontoggle = async () => {
    if (!made.open || isShown) return;
    body.replaceChildren("Explaining…");
    try {
      const explanation = await explain();
      body.replaceChildren(...sections(explanation));
      if (names(explanation.turn) !== names(turn) || explanation.turn.source !== turn.source) {
        body.prepend(`The server has changed since. It now answers ${names(explanation.turn)}:`);
      }
      isShown = true;
    } catch (error) {
      body.replaceChildren(error.message);
    }
  };
  return made;
}
