// Who is it: a verdict for each face, and the nearest stored faces behind it.

import { fetchJson } from "./api.js";
import { draw, drawStoredFace, snapshot } from "./canvas.js";
import { byId, fromTemplate, setGauge } from "./dom.js";
import { personChosen, pictureChosen } from "./events.js";
import { count, measure, percent } from "./format.js";
import { Lane } from "./lane.js";
import { showBoxes } from "./stage.js";

const RATES = [0.001, 0.01, 0.05, 0.2];
const lane = new Lane(byId("matches-error"));
const list = byId("match-list");
const summary = byId("matches-summary");
const rate = byId("rate");
let current = null;

export function resetMatches(model) {
  byId("matches-title").textContent = model.classify ? "Which class is it?" : "Who is it?";
  byId("rate-field").hidden = model.classify;
  const rates = [...new Set([...RATES, model.false_accept_rate])].sort((a, b) => a - b);
  rate.replaceChildren(...rates.map((share) => new Option(percent(share), share)));
  rate.value = model.false_accept_rate;
}

/** `subject` is what subject.js makes of a picture, or null while there is none. */
export function showMatches(subject, model) {
  current = { subject, model };
  if (!subject) {
    lane.cancel();
    list.replaceChildren();
    byId("enrol-which").textContent = "this face";
    summary.textContent = "Each face will appear here beside the stored faces that are nearest to it.";
    return;
  }
  lane.replace(async (signal) => {
    const query = { detect: subject.detect, false_accept_rate: model.classify ? null : rate.value };
    const route = model.people ? "identify" : "detect";
    const answer = await fetchJson("POST", route, { picture: subject.picture, query, signal });
    const faces = answer.faces.map((face) => ({ label: null, candidates: [], ...face }));
    const isGroup = faces.length > 1;
    const number = (index) => (isGroup ? index + 1 : null);
    list.replaceChildren(...faces.map((face, index) => faceRow(face, number(index), subject)));
    if (isGroup) byId("enrol-which").textContent = "face 1, or look closer at another first";
    summary.textContent = summarise(faces, model);
    if (subject.image) showBoxes(faces.map((face, index) => mark(face, number(index))));
    const portraits = [...list.querySelectorAll(".candidate canvas")];
    await Promise.all(portraits.map((canvas) => drawStoredFace(canvas, canvas.dataset.id, signal)));
  });
}

rate.addEventListener("change", () => showMatches(current.subject, current.model));

function summarise(faces, model) {
  if (!faces.length) return "No face found. If this picture is a ready crop, tick “use it whole”.";
  const found = `${count(faces.length, "face")} found`;
  if (!model.people) return `${found}. Nobody is known yet: enrol a face to start.`;
  if (model.classify) return `${found}. Each takes the class of its nearest stored face.`;
  const named = faces.filter((face) => face.label !== null).length;
  return `${found}, ${named} named. The mark on each bar is the threshold.`;
}

function mark({ box, label }, number) {
  const text = number ? [number, label].filter(Boolean).join(" · ") : (label ?? "Unknown");
  return { box, text, known: label !== null };
}

function explain({ label, distance, threshold, candidates }) {
  if (!candidates.length) return "There is nobody to compare it with.";
  if (threshold === null) return distance === null ? "" : `Distance ${measure(distance)}`;
  const side = label === null ? "past" : "within";
  return `Distance ${measure(distance)}, ${side} the threshold of ${measure(threshold)}`;
}

function faceRow(face, number, subject) {
  const row = fromTemplate("match", { h3: face.label ?? "Unknown", ".note": explain(face) });
  row.classList.toggle("known", face.label !== null);
  if (number) row.querySelector("h3").dataset.number = number;

  const portrait = row.querySelector("canvas");
  if (subject.image) draw(portrait, subject.image, face.box);
  else if ((number ?? 1) === 1) draw(portrait, subject.face);

  const closer = row.querySelector("button");
  closer.hidden = !number || !subject.image;
  closer.addEventListener("click", async () => {
    pictureChosen.announce(await snapshot(subject.image, withMargin(face.box, subject.image)));
    byId("enrol-label").focus({ preventScroll: true });
  });

  const scale = 1.15 * Math.max(face.threshold ?? 0, ...face.candidates.map(({ distance }) => distance));
  const candidates = face.candidates.map((candidate) => candidateRow(candidate, face.threshold, scale));
  row.querySelector(".candidates").append(...candidates);
  return row;
}

function candidateRow({ label, distance, face_id }, threshold, scale) {
  const row = fromTemplate("candidate", { ".label": label, ".distance": measure(distance) });
  row.querySelector("canvas").dataset.id = face_id;
  row.querySelector("button").addEventListener("click", () => personChosen.announce(label));
  setGauge(row.querySelector(".gauge"), distance, threshold, scale);
  return row;
}

/** The detector needs some of the surroundings to find the face again. */
function withMargin(box, image) {
  const margin = Math.round(box.width / 2);
  const left = Math.max(0, box.left - margin);
  const top = Math.max(0, box.top - margin);
  const width = Math.min(image.naturalWidth, box.left + box.width + margin) - left;
  const height = Math.min(image.naturalHeight, box.top + box.height + margin) - top;
  return { left, top, width, height };
}
