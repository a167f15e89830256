// A turn's explanation, which is asked for when it is first opened.

import { callText, element, intentName, percent } from "./cards.js";

const FULL_WEIGHT = 4; // log odds: the darkest shade, unless a word weighs more

const row = (label, ...content) => [element("dt", "", label), element("dd", "", ...content)];
const chip = (text, note) => element("span", "chip", text, " ", element("small", "", note));
const legend = (text) => element("p", "legend", text);
const calls = (turn) => turn.intents.map((intent) => callText(intent.name, intent.arguments)).join(" + ");

const DECIDERS = {
  model: "The model",
  example: "A training example with the same text",
  answer: "Its reading as the answer to the question",
  refusal: "A later check: it asks for nothing now, has nothing to refer to, or is no answer",
  empty: "Nothing: the turn has no words",
};

function decider({ decided_by, rule }) {
  if (rule) return [`The rule at ${rule.path}, line ${rule.line}: `, element("code", "", rule.template)];
  return [DECIDERS[decided_by]];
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

function requestRows(request, place) {
  const name = intentName(request.intent);
  const ranking = request.ranking.map((r) => chip(intentName(r.name), percent(r.confidence)));
  const rows = row("Decided by", ...decider(request));
  const aside = request.decided_by === "model" ? "" : legend("The model did not decide this request.");
  if (ranking.length) rows.push(...row("The model's ranking", ...ranking, aside));
  const key = legend(`Blue words speak for ${name}, and red ones against it. Each +1 about triples its odds.`);
  if (request.words.length) rows.push(...row("Words", ...wordChips(request.words), key));
  if (request.without_memory !== null) {
    const [after, alone] = [request.with_memory, request.without_memory].map(percent);
    const before = place ? "the request before it" : "the earlier turns";
    rows.push(...row("Context", `${name} has ${alone} on its own, and ${after} after ${before}.`));
  }
  return rows;
}

function memory({ state, turn, without_memory: alone }) {
  if (!alone) return "None";
  const [last] = state.requests;
  const request = last ? callText(last.intent, last.arguments) : state.intent;
  const held = [request, state.interrupted && "a turn out of scope"].filter(Boolean);
  const isSame = calls(alone) === calls(turn);
  return `After ${held.join(", then ")}. As a first turn it would be ${isSame ? "the same" : calls(alone)}.`;
}

function listRows(matches) {
  const used = matches.filter((match) => match.used).map(({ text, value, slot, exact }) =>
    chip(text === value ? text : `${text} → ${value}`, exact ? slot : `${slot}, by sound`),
  );
  const unused = matches.filter((match) => !match.used).map(({ text, value, slot, exact }) =>
    exact ? `${text} is listed in ${slot}` : `${text} sounds like ${value} in ${slot}`,
  );
  const rows = row("List entries used", ...(used.length ? used : ["None"]));
  return unused.length ? [...rows, ...row("Noticed, but not used", legend(unused.join("; ")))] : rows;
}

function sections(explanation) {
  const { requests, matches } = explanation;
  const shared = [...row("Earlier turns", memory(explanation)), ...listRows(matches)];
  if (requests.length === 1) return [element("dl", "", ...requestRows(requests[0], 0), ...shared)];
  const each = requests.flatMap((request, place) => [
    element("h3", "", `${request.text} · ${intentName(request.intent)}`),
    element("dl", "", ...requestRows(request, place)),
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
      if (calls(explanation.turn) !== calls(turn) || explanation.turn.source !== turn.source) {
        body.prepend(`The server has changed since. It now answers ${calls(explanation.turn)}:`);
      }
      isShown = true;
    } catch (error) {
      body.replaceChildren(error.message);
    }
  };
  return made;
}
