// The user's picture, with a box on each face.

import { byId, fromTemplate } from "./dom.js";

const frame = byId("frame");
const photo = byId("photo");

async function show(picture, signal) {
  URL.revokeObjectURL(photo.src);
  photo.src = URL.createObjectURL(picture);
  const shown = await photo.decode().then(
    () => true,
    () => false,
  );
  signal.throwIfAborted();
  frame.hidden = !shown;
  byId("stage-hint").hidden = shown;
  if (shown) frame.style.setProperty("--ratio", photo.naturalWidth / photo.naturalHeight);
  return shown;
}

/** Returns the image element, or null if the browser cannot show this format. */
export async function showPicture(picture, signal) {
  byId("stage-note").hidden = true;
  showBoxes([]);
  return (await show(picture, signal)) ? photo : null;
}

/** Shows the service's crop in place of a picture that the browser cannot show. */
export async function showStandIn(crop, signal) {
  await show(crop, signal);
  byId("stage-note").hidden = false;
}

/** Each mark is a `box` in the picture's pixels, its `text`, and whether the face is `known`. */
export function showBoxes(marks) {
  const across = (pixels) => `${(100 * pixels) / photo.naturalWidth}%`;
  const down = (pixels) => `${(100 * pixels) / photo.naturalHeight}%`;
  const boxes = marks.map(({ box, text, known }) => {
    const element = fromTemplate("box", { span: text });
    element.classList.toggle("known", known);
    Object.assign(element.style, {
      left: across(box.left),
      top: down(box.top),
      width: across(box.width),
      height: down(box.height),
    });
    return element;
  });
  byId("boxes").replaceChildren(...boxes);
}
