import { Problem, call, parsed } from "./api.js";
import { callText, card, element, highlighted, intentName } from "./cards.js";
import { TurnInput } from "./input.js";
import { Lists } from "./lists.js";
import { restore, saveOnLeaving } from "./storage.js";
import { why } from "./why.js";

const MOST_CHARACTERS = 512;
const KEPT_TURNS = 100; // over a reload; a browser stores only a few megabytes

const $ = (id) => document.getElementById(id);
const ask = (method, path, body) => call(method, path, $("token").value.trim(), body);
const saved = restore();
const lists = new Lists($("slot"), $("entries"), $("in-use"), $("hint"), saved?.lists);
const input = new TurnInput($("text"), preview);

let model = null;
let session = saved?.session ?? newSession();
let answered = saved?.answered ?? []; // the turns in the list, the earliest first
let queue = Promise.resolve();
let previews = 0; // only the latest is shown

// `state` is the page's own copy of the memory. It goes with every turn, as the lists do, so the
// dialog goes on even if the server has lost the session.
function newSession() {
  const random = crypto.getRandomValues(new Uint32Array(4));
  return { id: `playground-${random.join("-")}`, turns: 0, state: null };
}

function tell(id, message) {
  Object.assign($(id), { hidden: !message, textContent: message });
}

// Actions run one after another, so that turns reach the session in the order typed.
function act(action) {
  queue = queue.then(action).then(
    () => tell("problem", ""),
    (error) => {
      tell("problem", error.message);
      if (error.status === 401) $("unlock").hidden = false;
    },
  );
  return queue;
}

// A value is JSON, such as a number, or else text.
function defaults() {
  const lines = $("defaults").value.split("\n").filter((line) => line.trim());
  const pairs = lines.map((line) => {
    const [, name, value] = line.match(/^\s*(\S.*?)\s*[=＝:：]\s*(\S.*?)\s*$/) ?? [];
    if (!name) throw new Problem(`Write the default “${line}” as name=value.`);
    return [name, parsed(value) ?? value];
  });
  return Object.fromEntries(pairs);
}

// It has the time, so that "Why?" gives the same parse however much later it is opened.
function request(text) {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset());
  const now = local.toISOString().slice(0, 19);
  return { text, now, state: session.state, thesauri: lists.inUse, defaults: defaults() };
}

function parseFinal(asked) {
  const emptied = Object.fromEntries(model.lists.map((slot) => [slot, []]));
  const thesauri = { ...emptied, ...asked.thesauri };
  return ask("POST", "v1/parse", { ...asked, session_id: session.id, thesauri });
}

function shown({ asked, turn, relevance, outOfScope }) {
  return card(turn, relevance, outOfScope, why(() => ask("POST", "v1/explain", asked), turn));
}

async function say(text) {
  const length = [...text].length;
  if (length > MOST_CHARACTERS) {
    throw new Problem(`This turn has ${length} characters. Shorten it to ${MOST_CHARACTERS}.`);
  }
  tell("notice", "");
  await loadModel(); // it may have been reloaded, or locked until now
  const asked = request(text);
  const turn = await parseFinal(asked);
  if (turn.session.turns <= session.turns && $("notice").hidden) {
    tell(
      "notice",
      "The server had lost this session: it expired, or the server restarted. " +
        "This page restored its memory and lists.",
    );
  }
  Object.assign(session, turn.session);
  showMemory();
  const answer = { asked, turn, relevance: await relevanceOf(turn), outOfScope: model.out_of_scope };
  answered.push(answer);
  return answer;
}

async function relevanceOf({ text, intents }) {
  if (!model.relevance) return null;
  const names = [...new Set(intents.map((intent) => intent.name))];
  // The turn is already remembered, so it is shown even if this fails.
  return ask("POST", "v1/relevance", { text, intents: names }).catch(() => null);
}

function clearPreview() {
  previews += 1;
  $("preview").replaceChildren();
}

async function preview() {
  const text = $("text").value;
  if (!text.trim()) return clearPreview();
  const number = ++previews;
  const peek = async () => ask("POST", "v1/parse", { ...request(text), partial: true });
  const turn = await peek().catch(() => null);
  if (number !== previews) return;
  if (!turn) return clearPreview(); // sending the turn will say why
  const names = turn.intents.map((intent) => intentName(intent.name)).join(" + ");
  $("preview").replaceChildren("So far: ", highlighted(turn), ` ${names}`);
}

function showMemory() {
  $("remembered").textContent = session.state?.intent ?? "none";
  $("interrupted").textContent = session.state?.interrupted ? "yes" : "no";
  const requests = (session.state?.requests ?? []).map((past) => callText(past.intent, past.arguments));
  $("requests").replaceChildren(...(requests.length ? requests : ["none"]).map((text) => element("div", "", text)));
}

async function loadModel() {
  const served = await ask("GET", "v1/model");
  $("unlock").hidden = true;
  if (JSON.stringify(served) === JSON.stringify(model)) return;
  model = served;
  $("intents").replaceChildren(...model.intents.map((name) => element("li", "", name)));
  showExamples();
  const lost = lists.offer(model.lists).map((slot) => `the list ${slot}`);
  if (session.state?.intent && !model.intents.includes(session.state.intent)) {
    lost.push(`the memory of ${session.state.intent}`);
    session.state = { ...session.state, intent: null, interrupted: false };
    showMemory();
  }
  if (lost.length) tell("notice", `The server has a new model, so this was lost: ${lost.join(", ")}.`);
}

async function showExamples() {
  const examples = await ask("GET", "v1/examples").catch(() => []);
  const buttons = examples.map(({ title, turns }) => {
    const said = Object.assign(element("span", "", turns.join(" → ")), { lang: "zh" });
    const button = element("button", "quiet", element("small", "", title), said);
    button.onclick = () => turns.forEach(send);
    return button;
  });
  $("examples").replaceChildren(...buttons);
  $("try").hidden = !buttons.length;
}

// The turn takes its place in the list at once, so that the box is free for the next.
function send(text) {
  const status = element("small", "", "Parsing…");
  const headline = element("div", "headline", element("span", "said", text), status);
  const waiting = element("li", "waiting", headline);
  $("turns").prepend(waiting);
  act(async () => {
    try {
      waiting.replaceWith(shown(await say(text)));
    } catch (error) {
      if (waiting === $("turns").firstChild && !$("text").value) {
        waiting.remove();
        $("text").value = text;
      } else {
        const again = element("button", "quiet", "Send again");
        again.onclick = () => (waiting.remove(), send(text));
        status.replaceWith(again, element("span", "fault", `Not parsed. ${error.message}`));
      }
      throw error;
    }
  });
}

$("say").onsubmit = (event) => {
  event.preventDefault();
  const halfTyped = input.selectHalfTyped();
  if (halfTyped) return tell("notice", `“${halfTyped}” was still being typed. Finish it, or send it again as it is.`);
  const text = $("text").value;
  if (!text.trim()) return;
  $("text").value = "";
  clearPreview();
  send(text);
};
$("reset").onclick = () => {
  const old = [...$("turns").children];
  $("text").value = "";
  clearPreview();
  act(() => {
    // If this fails, the old session expires by itself.
    ask("DELETE", `v1/sessions/${session.id}`).catch(() => null);
    session = newSession();
    answered = [];
    showMemory();
    lists.clear();
    tell("notice", "");
    for (const item of old) item.remove();
    for (const item of $("turns").querySelectorAll(".turn")) item.remove();
  });
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  act(loadModel);
};

$("turns").append(...answered.map(shown).reverse());
$("text").value ||= saved?.text ?? "";
$("defaults").value = saved?.defaults ?? "";
showMemory();
saveOnLeaving(() => {
  const typed = { text: $("text").value, defaults: $("defaults").value };
  return { session, lists, answered: answered.slice(-KEPT_TURNS), ...typed };
});

const address = new URL(location);
if (address.searchParams.has("token")) {
  $("token").value = address.searchParams.get("token");
  address.searchParams.delete("token"); // or it would be shared with the address
  history.replaceState(null, "", address);
}
act(loadModel);
