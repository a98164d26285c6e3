// The demo's sample pictures. They are radio buttons, so all of them are one stop for the Tab key.

import { fetchBitmap, fetchBlob, fetchJson } from "./api.js";
import { draw } from "./canvas.js";
import { byId, fromTemplate } from "./dom.js";
import { pictureChosen } from "./events.js";
import { Lane } from "./lane.js";

const list = byId("sample-list");
const lane = new Lane(byId("picture-error"));
let chosenSample = null;

function choose(url) {
  lane.replace(async (signal) => {
    chosenSample = await fetchBlob("GET", url, { signal });
    pictureChosen.announce(chosenSample);
  });
}

pictureChosen.listen((picture) => {
  if (picture === chosenSample) return;
  lane.cancel();
  for (const radio of list.querySelectorAll(":checked")) radio.checked = false;
});

const scrolledIntoView = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      scrolledIntoView.unobserve(target);
      fetchBitmap("GET", target.dataset.url).then(
        (bitmap) => draw(target, bitmap),
        (error) => (lane.errorLine.textContent = error.message),
      );
    }
  },
  { root: list, rootMargin: "0px 200px" },
);

function sampleButton({ label, url }) {
  const button = fromTemplate("sample");
  const [radio, canvas] = button.children;
  button.title = radio.ariaLabel = `Sample of ${label}`;
  radio.addEventListener("change", () => choose(url));
  canvas.dataset.url = url;
  scrolledIntoView.observe(canvas);
  return button;
}

/** Lists the samples, if the service has any, and starts with the first. */
export function showSamples() {
  lane.replace(async (signal) => {
    const { samples } = await fetchJson("GET", "samples");
    list.replaceChildren(...samples.map(sampleButton));
    byId("samples").hidden = samples.length === 0;
    if (!signal.aborted) list.querySelector("input")?.click();
  });
}
