// Finding and making elements. Text only ever enters the page through textContent, so labels stay text.

export const byId = (id) => document.getElementById(id);

/** A copy of a <template>'s element, with the given text in the part that each selector finds. */
export function fromTemplate(name, texts = {}) {
  const element = byId(`${name}-template`).content.firstElementChild.cloneNode(true);
  for (const [selector, text] of Object.entries(texts)) element.querySelector(selector).textContent = text;
  return document.adoptNode(element);
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** Fills a bar up to `value`, with a mark at `threshold` if there is one. Both are out of `scale`. */
export function setGauge(gauge, value, threshold, scale) {
  const share = (amount) => `${100 * Math.min(1, Math.max(0, amount / scale || 0))}%`;
  gauge.style.setProperty("--value", share(value));
  gauge.style.setProperty("--threshold", share(threshold));
  gauge.classList.toggle("marked", threshold !== null);
  gauge.classList.toggle("over", threshold !== null && value > threshold);
}
