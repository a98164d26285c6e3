// One person's dialog: their stored faces, renaming and deleting.

import { facePath, fetchJson, send } from "./api.js";
import { drawStoredFace } from "./canvas.js";
import { confirmed } from "./confirm.js";
import { byId, fromTemplate, onSubmit } from "./dom.js";
import { galleryChanged, personChosen } from "./events.js";
import { Lane } from "./lane.js";
import { Pager } from "./pager.js";

const PAGE_SIZE = 12;
const dialog = byId("person");
const reading = new Lane(byId("person-error"));
const changing = new Lane(byId("person-error"));
const pager = new Pager(byId("face-pager"), () => reading.replace(load));
let label = null;

function open(newLabel, status = "") {
  label = byId("person-title").textContent = byId("new-label").value = newLabel;
  byId("person-status").textContent = status;
  byId("people-status").textContent = "";
  byId("face-list").replaceChildren();
  pager.rewind();
  if (!dialog.open) dialog.showModal();
  reading.replace(load);
}

async function load(signal) {
  const query = { label, after: pager.after, limit: PAGE_SIZE };
  const { faces, next } = await fetchJson("GET", "faces", { query, signal });
  if (!faces.length && pager.back()) return;
  pager.arrived(next);
  const tiles = faces.map(faceTile);
  byId("face-list").replaceChildren(...tiles);
  byId("rename-form").hidden = faces.length === 0;
  byId("nobody").hidden = faces.length > 0;
  await Promise.all(faces.map(({ id }, index) => drawStoredFace(tiles[index].querySelector("canvas"), id, signal)));
}

function faceTile({ id, source }) {
  const tile = fromTemplate("face", { ".note": source });
  tile.querySelector("button").addEventListener("click", () =>
    changing.ifIdle(async () => {
      if (!(await confirmed(`Delete this face of “${label}”? This cannot be undone.`, "Delete"))) return;
      byId("person-status").textContent = await erase("the face", facePath(id));
      byId("person-title").focus();
      reading.replace(load);
    }),
  );
  return tile;
}

/** Deletes, and returns a sentence on what that did. */
async function erase(what, path, query) {
  const response = await send("DELETE", path, { query });
  galleryChanged.announce();
  return `Deleted ${what}. ${response.headers.get("Eigenfaces-Notice") ?? ""}`;
}

async function rename() {
  const newLabel = byId("new-label").value.trim().normalize();
  const { faces } = await fetchJson("GET", "faces", { query: { label: newLabel, limit: 1 } });
  if (newLabel !== label && faces.some((face) => face.label === newLabel)) {
    const question = `“${newLabel}” is already known. Merge “${label}” into them? This cannot be undone.`;
    if (!(await confirmed(question, "Merge"))) return;
  }
  const person = await fetchJson("PATCH", "people", { query: { label }, json: { label: newLabel } });
  galleryChanged.announce();
  open(person.label, `Renamed “${label}” to “${person.label}”.`);
}

async function deletePerson() {
  if (!(await confirmed(`Delete “${label}” and all their faces? This cannot be undone.`, "Delete"))) return;
  byId("people-status").textContent = await erase(`“${label}”`, "people", { label });
  dialog.close();
  byId("people-title").focus();
}

personChosen.listen(open);
onSubmit(byId("rename-form"), () => changing.ifIdle(rename));
byId("delete-person").addEventListener("click", () => changing.ifIdle(deletePerson));

dialog.addEventListener("close", () => {
  // The tile that opened the dialog is gone if the list was redrawn meanwhile.
  if (!byId("main").contains(document.activeElement)) byId("people-title").focus({ preventScroll: true });
});
