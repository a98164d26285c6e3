// Taking a picture. The camera is on only while its dialog is open.

import { snapshot } from "./canvas.js";
import { byId } from "./dom.js";
import { pictureChosen } from "./events.js";
import { Lane } from "./lane.js";

const REASONS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in this site's settings, or choose a file.",
  NotFoundError: "No camera was found. Choose a file instead.",
};
const dialog = byId("camera");
const video = byId("video");
const lane = new Lane(byId("picture-error"));

async function start() {
  const wish = { video: { facingMode: "user", width: { ideal: 1280 } } };
  video.srcObject = await navigator.mediaDevices.getUserMedia(wish).catch((error) => {
    throw new Error(REASONS[error.name] ?? "The camera could not start. Another program may be using it.");
  });
  await video.play();
  dialog.showModal();
}

byId("camera-open").addEventListener("click", () => {
  // Browsers give a live camera only to HTTPS and localhost. Elsewhere a phone can still open its camera app.
  if (navigator.mediaDevices) lane.ifIdle(start);
  else byId("camera-file").click();
});

byId("shutter").addEventListener("click", async () => {
  const picture = snapshot(video, { width: video.videoWidth, height: video.videoHeight });
  dialog.close();
  pictureChosen.announce(await picture);
});

dialog.addEventListener("close", () => {
  for (const track of video.srcObject.getTracks()) track.stop();
});
