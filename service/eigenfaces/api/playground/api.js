// The service's public HTTP API. Paths are relative, so the page also works under a proxy's prefix.

import { anotherKey, currentKey } from "./key.js";

/**
 * Sends one request, with a `picture` (a Blob) or `json` as its body, and returns the Response.
 * A failure is thrown as an Error whose message can be shown as it is.
 */
export async function send(method, path, options = {}) {
  const { query = {}, picture, json, signal } = options;
  const url = new URL(path.replace(/^\//, ""), document.baseURI);
  for (const [name, value] of Object.entries(query)) if (value != null) url.searchParams.set(name, value);

  const key = currentKey();
  const headers = {};
  if (key !== null) headers.Authorization = `Bearer ${key}`;
  if (json) headers["Content-Type"] = "application/json";

  const response = await fetch(url, { method, headers, body: picture ?? JSON.stringify(json), signal }).catch(() => {
    throw new Error("The service did not answer. Check that it is running, then try again.");
  });
  if (response.status === 401) {
    await anotherKey(key);
    return send(method, path, options);
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({})); // a proxy's error page is not JSON
    const message = problem.detail ?? `The service answered with status ${response.status}. Try again.`;
    throw Object.assign(new Error(message), { status: response.status });
  }
  return response;
}

/** Makes a function like `send` that gives what `read` makes of the answer, unless it was called off meanwhile. */
const reading = (read) => async (method, path, options) => {
  const answer = await read(await send(method, path, options));
  options?.signal?.throwIfAborted();
  return answer;
};

export const fetchJson = reading((response) => response.json());
export const fetchBlob = reading((response) => response.blob());

// An <img> cannot send the key, so every picture is fetched, then drawn.
export const fetchBitmap = reading(async (response) => createImageBitmap(await response.blob()));

export const fetchReconstruction = reading(async (response) => {
  const answer = await response.json();
  const png = Uint8Array.from(atob(answer.image), (character) => character.charCodeAt(0));
  return { ...answer, image: await createImageBitmap(new Blob([png])) };
});

export const facePath = (id) => `faces/${encodeURIComponent(id)}`;
