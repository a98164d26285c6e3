// Sliders along the eigenfaces. Each is in standard deviations of the training faces along its axis.

import { fetchBitmap, fetchReconstruction } from "./api.js";
import { draw } from "./canvas.js";
import { byId, fromTemplate } from "./dom.js";
import { percent, signed } from "./format.js";
import { Lane } from "./lane.js";

const AXES_AT_A_TIME = 12;
const lane = new Lane(byId("explore-error"));
const list = byId("axes");
let model = null;
let coefficients = [];
let pictureCoefficients = null;

const deviation = (index) => Math.sqrt(model.eigenvalues[index]);

export function resetExplore(newModel) {
  model = newModel;
  byId("explore-body").hidden = model.components === 0;
  byId("explore-lede").textContent = model.components
    ? "Each eigenface is one way in which the training faces differ. Add some of it, or take some away."
    : "This model has no eigenfaces: it takes two different pictures to make the first.";
  list.replaceChildren();
  lane.cancel();
  if (model.components === 0) return;
  moveTo(model.eigenvalues.map(() => 0));
  addAxes();
}

export function offerStartingPoint(subject) {
  pictureCoefficients = subject?.coefficients;
  byId("explore-picture").disabled = !subject;
}

async function render(signal) {
  const { image } = await fetchReconstruction("POST", "reconstruct", {
    json: { coefficients },
    query: { k: coefficients.length },
    signal,
  });
  draw(byId("invented"), image);
}

function moveTo(point) {
  coefficients = [...point];
  [...list.children].forEach(showAmount);
  lane.follow(render);
}

function showAmount(axis, index) {
  const amount = coefficients[index] / deviation(index);
  const text = `${signed(amount)} σ`;
  axis.querySelector(".amount").textContent = text;
  Object.assign(axis.querySelector("input"), { value: amount, ariaValueText: text });
}

function addAxis(index) {
  const axis = fromTemplate("axis", {
    ".name": `Eigenface ${index + 1}`,
    ".note": `${percent(model.explained_variance_ratio[index])} of the variance`,
  });
  axis.querySelector("input").addEventListener("input", ({ target }) => {
    moveTo(coefficients.with(index, target.valueAsNumber * deviation(index)));
  });
  showAmount(axis, index);
  list.append(axis);
  fetchBitmap("GET", `model/eigenfaces/${index + 1}`).then(
    (bitmap) => draw(axis.querySelector("canvas"), bitmap),
    (error) => (lane.errorLine.textContent = error.message),
  );
}

function addAxes() {
  const end = Math.min(model.components, list.children.length + AXES_AT_A_TIME);
  while (list.children.length < end) addAxis(list.children.length);
  byId("axes-more").hidden = end === model.components;
}

/** One draw from the standard normal distribution, by Box and Muller's method. */
const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

byId("axes-more").addEventListener("click", () => {
  const firstNew = list.children.length;
  addAxes();
  list.children[firstNew].querySelector("input").focus();
});
byId("explore-reset").addEventListener("click", () => moveTo(coefficients.map(() => 0)));
byId("explore-random").addEventListener("click", () => moveTo(coefficients.map((_, i) => normal() * deviation(i))));
byId("explore-picture").addEventListener("click", () => moveTo(pictureCoefficients));
