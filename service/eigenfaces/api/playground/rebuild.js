// The face rebuilt from k eigenfaces, what that leaves over, and the face check.

import { fetchJson, fetchReconstruction } from "./api.js";
import { draw, drawResidual, erase } from "./canvas.js";
import { byId, setGauge } from "./dom.js";
import { count, measure, percent, whole } from "./format.js";
import { Lane } from "./lane.js";

const FIRST_K = 25;
const lane = new Lane(byId("rebuild-error"));
const slider = byId("k");
let subject = null;

export function resetRebuild(model) {
  slider.min = Math.min(1, model.components);
  slider.max = model.components;
  slider.value = FIRST_K;
}

export function showRebuild(newSubject) {
  subject = newSubject;
  slider.disabled = !subject?.coefficients.length;
  lane.cancel();
  clear();
  showK();
  if (!subject) return;
  draw(byId("original"), subject.face);
  showVerdict(subject.verdict);
  lane.replace(rebuild);
}

slider.addEventListener("input", () => {
  showK();
  lane.follow(rebuild);
});

async function rebuild(signal) {
  // The crop stands in for the picture: it gives the same answer, and may be a thousandth of the size.
  const request = { picture: subject.crop, query: { k: Math.max(1, slider.value), detect: false }, signal };
  const [rebuilt, { residual }] = await Promise.all([
    fetchReconstruction("POST", "reconstruct", request),
    fetchJson("POST", "project", request),
  ]);
  signal.throwIfAborted();
  draw(byId("rebuilt"), rebuilt.image);
  drawResidual(byId("residual"), subject.face, rebuilt.image);
  byId("rebuilt-caption").textContent = `From ${count(rebuilt.k, "eigenface")}`;
  byId("variance").textContent = percent(rebuilt.explained_variance);
  byId("residual-norm").textContent = whole(residual);
  byId("psnr").textContent = `${rebuilt.psnr.toFixed(1)} dB`;
}

function clear() {
  for (const canvas of byId("rebuild").querySelectorAll("canvas")) erase(canvas);
  for (const id of ["variance", "residual-norm", "psnr", "face-verdict", "face-score"]) byId(id).textContent = "";
  byId("original-caption").textContent = "The face";
  byId("rebuilt-caption").textContent = "Rebuilt";
  setGauge(byId("face-gauge"), 0, null, 1);
}

function showK() {
  byId("k-value").textContent = `${slider.value} of ${slider.max}`;
  const weights = subject?.coefficients ?? [];
  const largest = Math.max(Number.MIN_VALUE, ...weights.map(Math.abs));
  const bars = weights.map((weight, index) => `M${index + 0.1} 0h.8V${(-weight / largest).toFixed(3)}h-.8z`);
  byId("weights").setAttribute("viewBox", `0 -1 ${weights.length || 1} 2`);
  byId("weights-all").setAttribute("d", bars.join(""));
  byId("weights-used").setAttribute("d", bars.slice(0, slider.valueAsNumber).join(""));
}

function showVerdict({ is_face, score, threshold, box }) {
  if (box === null && subject.detect) byId("original-caption").textContent = "The whole picture";
  byId("face-verdict").textContent = is_face ? "A face" : "Not a face";
  byId("face-verdict").classList.toggle("over", !is_face);
  byId("face-score").textContent = `score ${measure(score)}, threshold ${measure(threshold)}`;
  setGauge(byId("face-gauge"), score, threshold, 1.5 * threshold);
}
