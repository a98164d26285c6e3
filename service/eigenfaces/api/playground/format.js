// Numbers in words.

const LOCALE = "en";

export const whole = (value) => Math.round(value).toLocaleString(LOCALE);

export const percent = (share) => share.toLocaleString(LOCALE, { style: "percent", maximumSignificantDigits: 3 });

export const signed = (value) =>
  value.toLocaleString(LOCALE, { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay: "exceptZero" });

/** Distances run from hundredths to thousands, depending on the matcher. */
export const measure = (value) => (Math.abs(value) >= 100 ? whole(value) : value.toFixed(Math.abs(value) < 10 ? 3 : 1));

export const count = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;

export const headcount = (model) =>
  model.classify ? count(model.people, "class", "classes") : count(model.people, "person", "people");
