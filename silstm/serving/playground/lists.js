// The panel for the session's own lists. What it shows is what the next turn is sent with.

const PERSONAL = /contact/i; // the list that a user most often brings
// A name in Latin letters may hold spaces, but Chinese ones seldom do.
const SPACED = /\p{Script=Han}\s+\p{Script=Han}/u;
const SEPARATORS = /[\n\t,，、;；|｜]/;

function entriesIn(typed) {
  const entries = typed.split(SEPARATORS).map((entry) => entry.trim());
  return [...new Set(entries.filter(Boolean))];
}

export class Lists {
  #typed = new Map(); // by slot
  #slots = [];

  constructor(menu, box, summary, hint, saved) {
    Object.assign(this, { menu, box, summary, hint });
    if (saved) {
      this.#typed = new Map(saved.typed);
      this.#fillMenu(saved.slots, saved.chosen);
    }
    menu.onchange = () => this.show();
    box.oninput = () => {
      this.#typed.set(menu.value, box.value);
      this.#showCounts();
    };
  }

  toJSON() {
    return { typed: [...this.#typed], slots: this.#slots, chosen: this.menu.value };
  }

  get inUse() {
    const lists = [...this.#typed].map(([slot, typed]) => [slot, entriesIn(typed)]);
    return Object.fromEntries(lists.filter(([, entries]) => entries.length));
  }

  // Offer a model's slots. Returns the slots of the lists that it has no use for.
  offer(slots) {
    const dropped = Object.keys(this.inUse).filter((slot) => !slots.includes(slot));
    for (const slot of dropped) this.#typed.delete(slot);
    const kept = slots.find((slot) => slot === this.menu.value);
    this.#fillMenu(slots, kept ?? slots.find((slot) => PERSONAL.test(slot)));
    return dropped;
  }

  #fillMenu(slots, chosen) {
    this.#slots = slots;
    const options = slots.map((slot) => new Option(slot, slot));
    this.menu.replaceChildren(new Option("Choose a slot", ""), ...options);
    this.menu.value = chosen ?? "";
    this.show();
  }

  clear() {
    this.#typed.clear();
    this.show();
  }

  show() {
    this.box.value = this.#typed.get(this.menu.value) ?? "";
    this.box.disabled = !this.menu.value;
    this.menu.disabled = !this.#slots.length;
    this.#showCounts();
  }

  #showCounts() {
    const lists = new Map(Object.entries(this.inUse));
    const named = (slot) => (lists.has(slot) ? `${slot} (${lists.get(slot).length})` : slot);
    for (const option of this.menu.options) if (option.value) option.text = named(option.value);
    this.summary.textContent = `In use: ${[...lists.keys()].map(named).join(", ") || "none"}`;
    const spaced = entriesIn(this.box.value).find((entry) => SPACED.test(entry));
    this.hint.hidden = !spaced;
    this.hint.textContent = spaced ? `“${spaced}” is one entry. Put commas between names.` : "";
  }
}
