import { Problem, call } from "./api.js";
import { card, element, highlighted, intentName } from "./cards.js";
import { Lists } from "./lists.js";
import { why } from "./why.js";

const EXAMPLES = [
  ["music.play", "A misheard song", "我想听周杰伦的青花词"],
  ["navigation.navigation", "A place", "导航去人民广场"],
  ["phone_call.make_a_phone_call", "Spoken digits", "拨打幺零零八六"],
  ["music.pause", "Depends on the last turn", "取消"],
];
const MOST_CHARACTERS = 512;
const COMPOSING_KEY = 229; // Safari ends a composition before it reports the key that ended it

const $ = (id) => document.getElementById(id);
const ask = (method, path, body) => call(method, path, $("token").value.trim(), body);
const lists = new Lists($("slot"), $("entries"), $("in-use"));

let model = null;
let session = newSession();
let queue = Promise.resolve();
let unanswered = null; // the text that was sent from the box, and is still in it
let previews = 0; // only the latest is shown
let composing = false;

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

function parse(text, options) {
  return ask("POST", "v1/parse", { text, state: session.state, ...options });
}

function parseFinal(text) {
  const emptied = Object.fromEntries(model.lists.map((slot) => [slot, []]));
  return parse(text, { session_id: session.id, thesauri: { ...emptied, ...lists.inUse } });
}

async function say(text) {
  const length = [...text].length;
  if (length > MOST_CHARACTERS) {
    throw new Problem(`This turn has ${length} characters. Shorten it to ${MOST_CHARACTERS}.`);
  }
  tell("notice", "");
  await loadModel(); // it may have been reloaded, or locked until now
  const asked = { text, state: session.state, thesauri: lists.inUse };
  const turn = await parseFinal(text);
  if (turn.session.turns <= session.turns && $("notice").hidden) {
    tell(
      "notice",
      "The server had lost this session: it expired, or the server restarted. " +
        "This page restored its memory and lists.",
    );
  }
  Object.assign(session, turn.session);
  showMemory();
  const reasons = why(() => ask("POST", "v1/explain", asked), turn);
  $("turns").prepend(card(turn, await relevanceOf(turn), model.out_of_scope, reasons));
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
  const turn = await parse(text, { partial: true, thesauri: lists.inUse }).catch(() => null);
  if (number !== previews) return;
  if (!turn) return clearPreview(); // sending the turn will say why
  const names = turn.intents.map((intent) => intentName(intent.name)).join(" + ");
  $("preview").replaceChildren("So far: ", highlighted(turn), ` ${names}`);
}

function showMemory() {
  $("remembered").textContent = session.state?.intent ?? "none";
  $("interrupted").textContent = session.state?.interrupted ? "yes" : "no";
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

function showExamples() {
  const fitting = EXAMPLES.filter(([intent]) => model.intents.includes(intent));
  const buttons = fitting.map(([, label, text]) => {
    const said = Object.assign(element("span", "", text), { lang: "zh" });
    const button = element("button", "quiet", element("small", "", label), said);
    button.onclick = () => act(() => say(text));
    return button;
  });
  $("examples").replaceChildren(...buttons);
  $("try").hidden = !buttons.length;
}

$("say").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value;
  if (composing || !text.trim() || text === unanswered) return;
  unanswered = text;
  clearPreview();
  $("preview").append("Parsing…");
  act(async () => {
    try {
      await say(text);
      // The user may already have typed on.
      if ($("text").value.startsWith(text)) $("text").value = $("text").value.slice(text.length);
    } finally {
      unanswered = null;
      clearPreview();
    }
  });
};
// While an input method is composing, the box holds pinyin, and Enter belongs to the input method.
$("text").onkeydown = (event) => {
  const isComposing = composing || event.isComposing || event.keyCode === COMPOSING_KEY;
  if (event.key === "Enter" && isComposing) event.preventDefault();
};
$("text").oninput = (event) => event.isComposing || preview();
$("text").addEventListener("compositionstart", () => (composing = true));
$("text").addEventListener("compositionend", () => {
  composing = false;
  preview();
});
$("reset").onclick = () =>
  act(() => {
    // If this fails, the old session expires by itself.
    ask("DELETE", `v1/sessions/${session.id}`).catch(() => null);
    session = newSession();
    showMemory();
    lists.clear();
    clearPreview();
    tell("notice", "");
    $("text").value = "";
    $("turns").replaceChildren();
  });
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  act(loadModel);
};
// After Back, a browser may fill the box with names that this page no longer has.
window.addEventListener("pageshow", () => lists.show());

const address = new URL(location);
if (address.searchParams.has("token")) {
  $("token").value = address.searchParams.get("token");
  address.searchParams.delete("token"); // or it would be shared with the address
  history.replaceState(null, "", address);
}
act(loadModel);
