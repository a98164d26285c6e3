// Turns a picture into what the panels need to know of it.

import { fetchBlob, fetchJson } from "./api.js";
import { showPicture, showStandIn } from "./stage.js";

/**
 * Shows the picture, and returns:
 *   picture, detect: what to send the service;
 *   image: the picture on the page, or null if the browser cannot show its format;
 *   crop, face: the most prominent face as the model sees it, as a PNG and as a bitmap;
 *   coefficients, verdict: that face's projection and its face check.
 */
export async function examine(file, detect, signal) {
  // The bytes say what a picture is; the type that the browser guessed from its name may not.
  const picture = file.slice(0, file.size, "application/octet-stream");
  const image = await showPicture(picture, signal);
  const request = { picture, query: { detect }, signal };
  const crop = await fetchBlob("POST", "crop", request);
  if (!image) await showStandIn(crop, signal);
  const [face, { coefficients }, verdict] = await Promise.all([
    createImageBitmap(crop),
    fetchJson("POST", "project", { picture: crop, query: { detect: false }, signal }),
    fetchJson("POST", "is-face", request),
  ]);
  signal.throwIfAborted();
  return { picture, detect, image, crop, face, coefficients, verdict };
}
