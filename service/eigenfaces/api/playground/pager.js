// Previous and Next over a route that pages forward only, with `after` and `next`.

import { fromTemplate } from "./dom.js";

export class Pager {
  #cursors = []; // the `after` of each page from the second to the current one
  #next = null;

  /** `load()` is called whenever the page changes. */
  constructor(nav, load) {
    this.nav = nav;
    this.load = load;
    nav.append(fromTemplate("pager"));
    nav.hidden = true;
    [this.previousButton, this.nextButton] = nav.querySelectorAll("button");
    this.previousButton.addEventListener("click", () => this.back());
    this.nextButton.addEventListener("click", () => this.#forward());
  }

  get after() {
    return this.#cursors.at(-1);
  }

  rewind() {
    this.#cursors = [];
  }

  /** Goes to the page before. Returns false on the first. */
  back() {
    if (this.#cursors.pop() === undefined) return false;
    this.#turn();
    return true;
  }

  /** Takes the `next` of the page that has just loaded. */
  arrived(next) {
    this.#next = next;
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    this.previousButton.ariaDisabled = this.after === undefined;
    this.nextButton.ariaDisabled = next === null;
    this.nav.hidden = this.after === undefined && next === null;
    this.nav.querySelector("span").textContent = `Page ${this.#cursors.length + 1}`;
  }

  #forward() {
    if (this.#next === null) return;
    this.#cursors.push(this.#next);
    this.#turn();
  }

  #turn() {
    this.#next = null;
    this.load();
  }
}
