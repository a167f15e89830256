// The panel for the session's own lists. What it shows is what the next turn is sent with.

const LIKELIEST_SLOT = "contact_name";
const SEPARATORS = /[\n\t,，、;；|｜]/;

function entriesIn(typed) {
  const entries = typed.split(SEPARATORS).map((entry) => entry.trim());
  return [...new Set(entries.filter(Boolean))];
}

export class Lists {
  #typed = new Map(); // by slot
  #slots = [];

  constructor(menu, box, summary) {
    Object.assign(this, { menu, box, summary });
    menu.onchange = () => this.show();
    box.oninput = () => {
      this.#typed.set(menu.value, box.value);
      this.#showCounts();
    };
  }

  get inUse() {
    const lists = [...this.#typed].map(([slot, typed]) => [slot, entriesIn(typed)]);
    return Object.fromEntries(lists.filter(([, entries]) => entries.length));
  }

  // Offer a model's slots. Returns the slots of the lists that it has no use for.
  offer(slots) {
    const dropped = Object.keys(this.inUse).filter((slot) => !slots.includes(slot));
    for (const slot of dropped) this.#typed.delete(slot);
    const chosen = [this.menu.value, LIKELIEST_SLOT].find((slot) => slots.includes(slot));
    this.#slots = slots;
    const options = slots.map((slot) => new Option(slot, slot));
    this.menu.replaceChildren(new Option("Choose a slot", ""), ...options);
    this.menu.value = chosen ?? "";
    this.show();
    return dropped;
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
  }
}
