// A parsed turn as page elements. Text only ever enters as text nodes.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const percent = (share) => `${Math.round(100 * share)}%`;
export const intentName = (name) => name ?? "out of scope";

export function highlighted(turn) {
  const characters = [...turn.text]; // offsets count code points, not UTF-16 units
  const line = element("span", "said");
  line.lang = "zh";
  let done = 0;
  turn.slots.forEach((slot, number) => {
    const mark = element("mark", `tone${number % 4}`, slot.text);
    mark.title = slot.name;
    line.append(characters.slice(done, slot.start).join(""), mark);
    done = slot.end;
  });
  line.append(characters.slice(done).join(""));
  return line;
}

function intentBadge({ name, confidence }, outOfScope) {
  const kind = name === outOfScope ? "intent outside" : "intent";
  return element("span", kind, element("b", "", intentName(name)), ` ${percent(confidence)}`);
}

function slotRow(slot, number) {
  const value = element("td", "value", element("b", "", slot.value));
  if (slot.value !== slot.text) value.prepend(element("del", "", slot.text), " → ");
  const notes = element("td", "notes");
  if (slot.listed) notes.append(element("span", "listed", "listed"));
  if (slot.resolved) {
    const { value, unit, grain } = slot.resolved;
    notes.append(element("span", "resolved", `= ${value} ${unit ?? grain ?? ""}`));
  }
  if (slot.candidates.length) notes.append("candidates");
  for (const { value, score } of slot.candidates) {
    notes.append(element("span", "candidate", `${value} ${score.toFixed(2)}`));
  }
  const name = element("th", "", element("mark", `tone${number % 4}`, slot.name));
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

export function card(turn, relevance, outOfScope) {
  const badges = turn.intents.map((intent) => intentBadge(intent, outOfScope));
  const made = element("li", "turn", element("div", "headline", highlighted(turn), ...badges));
  if (turn.slots.length) made.append(element("table", "slots", ...turn.slots.map(slotRow)));
  if (relevance?.tokens.length) made.append(heatMap(relevance));
  const json = element("pre", "", JSON.stringify(turn, null, 2));
  made.append(element("details", "", element("summary", "", "JSON"), json));
  return made;
}
