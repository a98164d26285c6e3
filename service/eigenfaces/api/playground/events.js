// How the panels tell each other what happened, without importing each other.

function channel() {
  const listeners = [];
  return {
    listen: (listener) => listeners.push(listener),
    announce: (value) => listeners.forEach((listener) => listener(value)),
  };
}

/** A Blob that the user gave. */
export const pictureChosen = channel();

/** The label of someone whose stored faces the user wants to see. */
export const personChosen = channel();

/** Someone was enrolled, renamed or deleted. */
export const galleryChanged = channel();
