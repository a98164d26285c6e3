// Asking before a change that cannot be undone.

import { byId } from "./dom.js";

const dialog = byId("confirm");

/** Resolves to true if the user presses the button that reads `action`. */
export function confirmed(question, action) {
  byId("confirm-question").textContent = question;
  byId("confirm-action").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
