import { card, element, highlighted, intentName } from "./cards.js";

const EXAMPLES = {
  "music.play": "我想听周杰伦的青花词",
  "navigation.navigation": "导航去人民广场",
  "phone_call.make_a_phone_call": "拨打幺零零八六",
  "music.pause": "取消",
};

const $ = (id) => document.getElementById(id);
const random = crypto.getRandomValues(new Uint32Array(4));
const session = `playground-${random.join("-")}`;
const lists = new Map(); // what has been typed for each slot's thesaurus
let model = { out_of_scope: null, relevance: false };
let queue = Promise.resolve();

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  if ($("token").value) headers.Authorization = `Bearer ${$("token").value}`;
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  $("unlock").hidden = response.status !== 401;
  if (response.status === 204) return null;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Actions run one after another, so that turns reach the session in the order typed.
function act(action) {
  queue = queue.then(action).then(
    () => ($("problem").hidden = true),
    (error) => Object.assign($("problem"), { hidden: false, textContent: error.message }),
  );
}

function parse(text, partial) {
  const thesauri = Object.fromEntries([...lists].map(([slot, typed]) => [slot, typed.split("\n")]));
  return call("POST", "v1/parse", { text, partial, thesauri, session_id: session });
}

async function showMemory() {
  const state = await call("GET", `v1/sessions/${session}`);
  $("remembered").textContent = state.intent ?? "none";
  $("interrupted").textContent = state.interrupted ? "yes" : "no";
}

async function say(text) {
  const turn = await parse(text, false);
  const intents = turn.intents.map((intent) => intent.name);
  const relevance = model.relevance ? await call("POST", "v1/relevance", { text, intents }) : null;
  await showMemory();
  $("preview").replaceChildren();
  $("turns").prepend(card(turn, relevance, model.out_of_scope));
}

async function preview() {
  const text = $("text").value;
  if (!text.trim()) return $("preview").replaceChildren();
  const turn = await parse(text, true);
  const names = turn.intents.map((intent) => intentName(intent.name)).join(" + ");
  $("preview").replaceChildren("So far: ", highlighted(turn), ` ${names}`);
}

async function showModel() {
  model = await call("GET", "v1/model");
  $("intents").replaceChildren(...model.intents.map((name) => element("li", "", name)));
  $("slot").replaceChildren(...model.slots.map((name) => new Option(name)));
  const fitting = Object.entries(EXAMPLES).filter(([intent]) => model.intents.includes(intent));
  $("examples").replaceChildren(
    ...fitting.map(([, text]) => {
      const button = element("button", "quiet", text);
      button.onclick = () => act(() => say(text));
      return button;
    }),
  );
}

$("say").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value;
  $("text").value = "";
  if (text.trim()) act(() => say(text));
};
// While an input method is composing, the box holds pinyin and not yet the user's words.
$("text").oninput = (event) => event.isComposing || act(preview);
$("text").addEventListener("compositionend", () => act(preview));
$("reset").onclick = () =>
  act(async () => {
    await call("DELETE", `v1/sessions/${session}`);
    await showMemory();
    $("turns").replaceChildren();
  });
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  act(showModel);
};
$("slot").onchange = () => ($("entries").value = lists.get($("slot").value) ?? "");
$("entries").oninput = () => lists.set($("slot").value, $("entries").value);

act(showModel);
