// Holds the current model and picture, and hands them to the panels.

import "./camera.js";
import "./person.js";
import "./sources.js";
import { fetchJson } from "./api.js";
import { byId } from "./dom.js";
import { offerEnrolment } from "./enrol.js";
import { galleryChanged, pictureChosen } from "./events.js";
import { offerStartingPoint, resetExplore } from "./explore.js";
import { showFacts } from "./facts.js";
import { Lane } from "./lane.js";
import { resetMatches, showMatches } from "./matches.js";
import { showPeople } from "./people.js";
import { resetRebuild, showRebuild } from "./rebuild.js";
import { showSamples } from "./samples.js";
import { examine } from "./subject.js";

const modelLane = new Lane(byId("model-error"));
const pictureLane = new Lane(byId("picture-error"));
let model = null;
let picture = null;
let subject = null;

/** The service takes up a newly trained model as it runs, and others may change the gallery. */
async function readModel(signal) {
  const previous = model;
  model = await fetchJson("GET", "model", { signal });
  showFacts(model);
  if (model.id === previous?.id) return false;
  resetMatches(model);
  resetRebuild(model);
  resetExplore(model);
  showPeople(model);
  showSubject(null);
  return true;
}

function showSubject(newSubject) {
  subject = newSubject;
  showMatches(subject, model);
  showRebuild(subject);
  offerStartingPoint(subject);
  offerEnrolment(subject);
}

function examinePicture() {
  if (!picture) return;
  showSubject(null);
  pictureLane.replace(async (signal) => {
    await readModel(signal);
    showSubject(await examine(picture, !byId("whole").checked, signal));
  });
}

pictureChosen.listen((newPicture) => {
  if (!model) return;
  picture = newPicture;
  examinePicture();
});

byId("whole").addEventListener("change", examinePicture);

galleryChanged.listen(() =>
  modelLane.replace(async (signal) => {
    const isNewModel = await readModel(signal);
    if (isNewModel) return examinePicture();
    showPeople(model);
    showMatches(subject, model);
  }),
);

modelLane.replace(async (signal) => {
  await readModel(signal);
  byId("main").hidden = false;
  showSamples();
});
