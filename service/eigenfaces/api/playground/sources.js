// Pictures that arrive as files: chosen, dropped or pasted.

import { byId } from "./dom.js";
import { pictureChosen } from "./events.js";

function take(files) {
  if (files.length) pictureChosen.announce(files[0]);
}

byId("choose").addEventListener("click", () => byId("file").click());

for (const input of document.querySelectorAll("input[type=file]")) {
  input.addEventListener("change", () => {
    take(input.files);
    input.value = ""; // or choosing the same file again would do nothing
  });
}

document.addEventListener("paste", (event) => take(event.clipboardData.files));

const highlight = (on) => byId("stage").classList.toggle("receiving", on);

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(true);
});
document.addEventListener("dragleave", () => highlight(false));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(false);
  const { files } = event.dataTransfer;
  if (files.length) take(files);
  else byId("picture-error").textContent = "That was not a file. Save or copy the picture, then drop or paste it.";
});
