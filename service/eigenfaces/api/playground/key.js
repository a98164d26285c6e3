// The API key: asked for when the service refuses a request, and kept for the life of the tab.

import { byId, onSubmit } from "./dom.js";

const STORED_AS = "eigenfaces-key";
const form = byId("key-form");
let waiting = [];

export const currentKey = () => sessionStorage.getItem(STORED_AS);

/** Resolves when there is another key to try than `refused`. */
export async function anotherKey(refused) {
  if (currentKey() !== refused) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("key-error").textContent = refused === null ? "" : "The service refused that key. Check it and try again.";
  form.hidden = false;
  byId("key").focus();
  await new Promise((resolve) => waiting.push(resolve));
}

onSubmit(form, () => {
  sessionStorage.setItem(STORED_AS, byId("key").value.trim());
  form.reset();
  form.hidden = true;
  for (const resolve of waiting) resolve();
  waiting = [];
});
