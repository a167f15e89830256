// A parsed turn as page elements. Text only ever enters as text nodes.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const intentName = (name) => name ?? "out of scope";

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
  const notes = element("td", "notes", element("span", "", percent(slot.confidence)));
  if (!slot.text) notes.append(element("span", "", "fixed by the rule"));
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
  const made = element("div", "request", element("div", "headline", said, intentBadge(intent, outOfScope)));
  if (slots.length) made.append(element("table", "slots", ...slots.map((slot) => slotRow(turn, slot))));
  return made;
}

function verdict(turn) {
  const source = turn.source === "rule" ? "Answered by a rule" : "Answered by the model";
  const sure = `${percent(turn.parse_confidence)} sure of every intent and slot`;
  return element("p", "verdict", element("span", turn.source, source), ` · ${sure}`);
}

export function card(turn, relevance, outOfScope, reasons) {
  const made = element("li", "turn");
  if (turn.intents.length > 1) {
    made.classList.add("several");
    const count = element("span", "count", `${turn.intents.length} requests`);
    made.append(element("div", "headline", highlighted(turn), count));
  }
  made.append(...turn.intents.map((intent) => request(turn, intent, outOfScope)), verdict(turn));
  if (relevance?.tokens.length) made.append(heatMap(relevance));
  const json = element("pre", "", JSON.stringify(turn, null, 2));
  made.append(reasons, element("details", "", element("summary", "", "JSON"), json));
  return made;
}
