// Enrolling the face in the current picture.

import { fetchJson } from "./api.js";
import { byId, onSubmit } from "./dom.js";
import { galleryChanged } from "./events.js";
import { Lane } from "./lane.js";

const lane = new Lane(byId("enrol-error"));
const status = byId("enrol-status");
let subject = null;

export function offerEnrolment(newSubject) {
  subject = newSubject;
  byId("enrol").disabled = !subject;
  status.textContent = lane.errorLine.textContent = "";
}

onSubmit(byId("enrol-form"), () =>
  lane.ifIdle(async () => {
    status.textContent = "";
    const query = { label: byId("enrol-label").value, detect: subject.detect };
    const face = await fetchJson("POST", "faces", { picture: subject.picture, query });
    status.textContent = face.new ? `Enrolled as “${face.label}”.` : `“${face.label}” already has this face.`;
    galleryChanged.announce();
  }),
);
