// The box for a turn, under an input method. While one composes, the box holds its spelling.

const COMPOSING_KEY = 229; // Safari ends a composition before it reports the key that ended it
const SPELLING = /[\p{Script=Latin}\p{Script=Bopomofo}][\p{Script=Latin}\p{Script=Bopomofo}' ˊˇˋ˙]*$/u;

export class TurnInput {
  #composing = null; // the text so far
  #leftOver = null; // a click elsewhere ends a composition, and leaves its spelling in the box

  constructor(box, onChange) {
    this.box = box;
    box.addEventListener("compositionupdate", ({ data }) => (this.#composing = data));
    box.addEventListener("compositionend", ({ data }) => {
      this.#composing = null;
      this.#leftOver = data.match(SPELLING)?.[0];
      onChange();
    });
    box.onkeydown = (event) => {
      const isComposing = event.isComposing || event.keyCode === COMPOSING_KEY;
      if (event.key === "Enter" && (isComposing || this.#composing)) event.preventDefault();
    };
    box.onkeyup = () => (this.#leftOver = null); // letters that a key entered are meant
    box.oninput = (event) => event.isComposing || onChange();
  }

  // Returns what is half-typed, if anything is. Left-over spelling is selected, to be typed over,
  // and is reported only once, since it may be a word.
  selectHalfTyped() {
    if (this.#composing) return this.#composing;
    const text = this.#leftOver;
    const start = text ? this.box.value.lastIndexOf(text) : -1;
    this.#leftOver = null;
    if (start < 0) return null;
    this.box.focus();
    this.box.setSelectionRange(start, start + text.length);
    return text;
  }
}
