// Keeps one part of the page in step with the user: an old answer never overwrites a newer one.

const busyLanes = new Set();

export class Lane {
  #running = null;
  #next = null;

  /** Failures are written into `errorLine`. */
  constructor(errorLine) {
    this.errorLine = errorLine;
  }

  /** Calls off whatever runs or waits, and runs `work(signal)` in its place. */
  async replace(work) {
    this.cancel();
    const running = (this.#running = new AbortController());
    this.#markBusy(true);
    try {
      await work(running.signal);
    } catch (error) {
      if (!running.signal.aborted) this.errorLine.textContent = error.message;
    }
    if (running.signal.aborted) return;
    this.#running = null;
    this.#markBusy(false);
    if (this.#next) this.replace(this.#next);
  }

  /** For sliders: lets what runs finish, so the picture moves during a drag, then runs only the newest `work`. */
  follow(work) {
    if (this.#running) this.#next = work;
    else this.replace(work);
  }

  /** For changes to the gallery, which cannot be called off: ignores `work` while another runs. */
  ifIdle(work) {
    if (!this.#running) this.replace(work);
  }

  cancel() {
    this.#running?.abort();
    this.#running = this.#next = null;
    this.errorLine.textContent = "";
    this.#markBusy(false);
  }

  #markBusy(busy) {
    if (busy) busyLanes.add(this);
    else busyLanes.delete(this);
    const sharesTheLine = (lane) => lane.errorLine === this.errorLine;
    this.errorLine.classList.toggle("busy", [...busyLanes].some(sharesTheLine));
  }
}
