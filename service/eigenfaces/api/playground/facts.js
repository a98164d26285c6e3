// The model in a few words, at the top of the page.

import { byId } from "./dom.js";
import { count, headcount } from "./format.js";

export function showFacts(model) {
  const facts = [
    `${model.width}×${model.height} ${model.channels === 3 ? "colour" : "grey"}`,
    count(model.components, "eigenface"),
    `${model.matcher} matcher`,
    headcount(model),
  ];
  const chips = facts.map((fact) => Object.assign(document.createElement("li"), { textContent: fact }));
  byId("model-facts").replaceChildren(...chips);
  document.body.style.setProperty("--face-ratio", model.width / model.height);
}
