// Everyone in the gallery, a page at a time.

import { fetchJson } from "./api.js";
import { drawStoredFace } from "./canvas.js";
import { byId, fromTemplate, onSubmit } from "./dom.js";
import { personChosen } from "./events.js";
import { count, headcount } from "./format.js";
import { Lane } from "./lane.js";
import { Pager } from "./pager.js";

const PAGE_SIZE = 24;
const lane = new Lane(byId("people-error"));
const pager = new Pager(byId("people-pager"), () => lane.replace(load));

export function showPeople(model) {
  byId("people-title").textContent = model.classify ? "The classes it knows" : "Who it knows";
  byId("people-summary").textContent = model.people
    ? `${count(model.faces, "stored face")} of ${headcount(model)}. Open one to see the faces, rename or delete.`
    : "Nobody yet. Give it a picture above, and enrol the face.";
  lane.replace(load);
}

async function load(signal) {
  const query = { after: pager.after, limit: PAGE_SIZE };
  const { people, next } = await fetchJson("GET", "people", { query, signal });
  if (!people.length && pager.back()) return;
  pager.arrived(next);
  const tiles = people.map(personTile);
  byId("people-list").replaceChildren(...tiles);
  await Promise.all(people.map(({ label }, index) => drawPortrait(tiles[index], label, signal)));
}

function personTile({ label, faces }) {
  const tile = fromTemplate("person", { ".label": label, ".note": count(faces, "face") });
  tile.title = label;
  tile.querySelector("button").addEventListener("click", () => personChosen.announce(label));
  return tile;
}

async function drawPortrait(tile, label, signal) {
  const { faces } = await fetchJson("GET", "faces", { query: { label, limit: 1 }, signal });
  if (faces.length) await drawStoredFace(tile.querySelector("canvas"), faces[0].id, signal);
}

onSubmit(byId("find-form"), () => personChosen.announce(byId("find").value));
