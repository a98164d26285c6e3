// Drawing pictures.

import { facePath, fetchBitmap } from "./api.js";

/** Makes `canvas` a copy of a region of `source`, by default all of it. */
export function draw(canvas, source, { left = 0, top = 0, width, height } = source) {
  Object.assign(canvas, { width, height });
  canvas.getContext("2d").drawImage(source, left, top, width, height, 0, 0, width, height);
  return canvas;
}

export const erase = (canvas) => canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);

export async function drawStoredFace(canvas, id, signal) {
  draw(canvas, await fetchBitmap("GET", `${facePath(id)}/image`, { signal }));
}

/** A region of an image or of a video's current frame, as a file to send. */
export function snapshot(source, region) {
  const canvas = draw(document.createElement("canvas"), source, region);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95));
}

function pixelsOf(bitmap) {
  const canvas = draw(document.createElement("canvas"), bitmap);
  return canvas.getContext("2d").getImageData(0, 0, bitmap.width, bitmap.height);
}

/** Draws twice `original - rebuilt` around mid-grey. */
export function drawResidual(canvas, original, rebuilt) {
  const residual = pixelsOf(original);
  const subtracted = pixelsOf(rebuilt).data;
  residual.data.forEach((value, index, values) => {
    const isAlpha = index % 4 === 3;
    if (!isAlpha) values[index] = 128 + 2 * (value - subtracted[index]);
  });
  Object.assign(canvas, { width: residual.width, height: residual.height });
  canvas.getContext("2d").putImageData(residual, 0, 0);
}
