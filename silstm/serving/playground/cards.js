// A parsed turn as page elements. Text only ever enters as text nodes.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const intentName = (name) => name ?? "out of scope";
export const valueText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export function callText(name, values) {
  const given = Object.entries(values).map(([key, value]) => `${key}=${valueText(value)}`);
  return given.length ? `${name}(${given.join(", ")})` : intentName(name);
}

const SOURCES = { model: "the model", rule: "a rule", example: "a training example" };
const ORIGINS = {
  said: "said",
  inferred: "inferred from the wording",
  carried: "carried from an earlier request",
  default: "the session's default",
};

// Slots keep their colour wherever they are shown: it follows their place in the turn.
const tone = (turn, slot) => `tone${turn.slots.findIndex((s) => s.start === slot.start && s.name === slot.name) % 4}`;

export function highlighted(turn, { start, end, slots } = { start: 0, slots: turn.slots }) {
  const characters = [...turn.text]; // offsets count code points, not UTF-16 units
  const line = element("span", "said");
  line.lang = "zh";
  let done = start;
  // A rule's fixed slot has no text.
  for (const slot of slots.filter(({ text }) => text)) {
    const mark = element("mark", tone(turn, slot), slot.text);
    mark.title = slot.name;
    line.append(characters.slice(done, slot.start).join(""), mark);
    done = slot.end;
  }
  line.append(characters.slice(done, end).join(""));
  return line;
}

function intentBadge({ name, confidence }, outOfScope) {
  const kind = name === outOfScope ? "intent outside" : "intent";
  return element("span", kind, element("b", "", intentName(name)), ` ${percent(confidence)}`);
}

function slotRow(turn, slot) {
  const value = element("td", "value", element("b", "", slot.value));
  if (slot.text && slot.value !== slot.text) value.prepend(element("del", "", slot.text), " → ");
  const notes = element("td", "notes", element("span", "from-said", slot.text ? ORIGINS.said : "fixed by the rule"));
  notes.append(element("span", "", percent(slot.confidence)));
  if (slot.role) notes.append(element("span", "role", `role: ${slot.role}`));
  if (slot.listed) notes.append(element("span", "listed", "listed"));
  if (slot.resolved) {
    const { value, unit, grain } = slot.resolved;
    notes.append(element("span", "resolved", `= ${value} ${unit ?? grain ?? ""}`));
  }
  if (slot.candidates.length) notes.append("candidates");
  for (const { value, score } of slot.candidates) {
    notes.append(element("span", "candidate", `${value} ${score.toFixed(2)}`));
  }
  const name = element("th", "", element("mark", tone(turn, slot), slot.name));
  return element("tr", "", name, value, notes);
}

const argumentName = ({ name, role }) => (role ? `${name}_${role}` : name);

// As `origins` in runtime/explanations/calls.py.
function origin({ carried, defaulted, slots, excluded }, name) {
  if (carried.includes(name)) return "carried";
  if (defaulted.includes(name)) return "default";
  const names = slots.map(argumentName).flatMap((each) => [each, each.split(".")[0]]);
  return names.includes(name) || (name === "exclude" && excluded.length) ? "said" : "inferred";
}

function argumentRow(intent, [name, value]) {
  const from = origin(intent, name);
  const notes = element("td", "notes", element("span", `from-${from}`, ORIGINS[from]));
  return element("tr", "", element("th", "", name), element("td", "", element("b", "", valueText(value))), notes);
}

function remarks({ replaces, excluded, missing, invalid, arguments: values }) {
  const ruledOut = excluded.map(({ name, value }) => `${name}=${value}`).join(", ");
  const isIncomplete = missing.length || invalid.length || (ruledOut && !("exclude" in values));
  const all = [
    [replaces, "", "Replaces the last request."],
    [ruledOut, "", `Excluded: ${ruledOut}.`],
    [missing.length, "fault", `Missing: ${missing.join(", ")}.`],
    [invalid.length, "fault", `Invalid: ${invalid.join(", ")}.`],
    [isIncomplete, "fault", "It gives no tool call."],
  ];
  return all.filter(([holds]) => holds).map(([, kind, text]) => element("span", kind, text, " "));
}

function heatMap({ tokens, intents, weights }) {
  // A softmax over many tokens gives small weights, so the largest sets the darkest shade.
  const peak = Math.max(...weights.flat()) || 1;
  const rows = intents.map((name, row) => {
    const cells = tokens.map((token, column) => {
      const weight = weights[row][column];
      const cell = element("td", weight > 0.6 * peak ? "strong" : "", token);
      cell.style.setProperty("--weight", weight / peak);
      cell.title = weight.toFixed(3);
      return cell;
    });
    return element("tr", "", element("th", "", intentName(name)), ...cells);
  });
  const table = element("table", "", element("caption", "", "Token–intent relevance"), ...rows);
  return element("div", "relevance", table);
}

function request(turn, intent, outOfScope) {
  const isWhole = turn.intents.length === 1;
  const said = isWhole ? highlighted(turn) : highlighted(turn, intent);
  const slots = isWhole ? turn.slots : intent.slots;
  const source = isWhole ? "" : element("span", `source ${intent.source}`, `by ${SOURCES[intent.source]}`);
  const made = element("div", "request", element("div", "headline", said, source, intentBadge(intent, outOfScope)));
  // An argument that is just its slot's value needs no second row.
  const isShown = ([name, value]) =>
    slots.some((slot) => argumentName(slot) === name && [slot.value, slot.resolved?.value].includes(value));
  const others = Object.entries(intent.arguments).filter((each) => !isShown(each));
  const rows = [...slots.map((slot) => slotRow(turn, slot)), ...others.map((each) => argumentRow(intent, each))];
  if (rows.length) made.append(element("table", "slots", ...rows));
  const notes = remarks(intent);
  if (notes.length) made.append(element("p", "remarks", ...notes));
  return made;
}

function verdict(turn) {
  const sources = [...new Set(turn.intents.map(({ source }) => SOURCES[source]))].join(" and ");
  const sure = `${percent(turn.parse_confidence)} sure of the whole parse`;
  return element("p", "verdict", element("span", turn.source, `Answered by ${sources}`), ` · ${sure}`);
}

export function card(turn, relevance, outOfScope, reasons) {
  const made = element("li", "turn");
  if (turn.intents.length > 1) {
    made.classList.add("several");
    const count = element("span", "count", `${turn.intents.length} requests`);
    made.append(element("div", "headline", highlighted(turn), count));
  }
  made.append(...turn.intents.map((intent) => request(turn, intent, outOfScope)));
  const leftOut = turn.left_out.map((part) => `“${[...turn.text].slice(...part).join("")}”`);
  if (leftOut.length) made.append(element("p", "remarks", `Left out, as no request: ${leftOut.join(", ")}`));
  made.append(verdict(turn));
  if (relevance?.tokens.length) made.append(heatMap(relevance));
  const json = element("pre", "", JSON.stringify(turn, null, 2));
  made.append(reasons, element("details", "", element("summary", "", "JSON"), json));
  return made;
}
