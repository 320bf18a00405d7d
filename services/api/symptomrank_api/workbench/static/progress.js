// Keeps an open page true to the index: that indexing has begun or ended, and that a writer was forgotten.

import { page } from "./calls.js";

const MILLISECONDS = 3000;

async function look() {
  const latest = (await page("/parts/progress")).getElementById("progress");
  const shown = document.getElementById("progress");
  const [was, is] = [shown.dataset, latest.dataset];
  const showsForgotten = was.forgotten !== is.forgotten && document.querySelector(".passage, #last");
  const awaitsIndex = was.sentences === "0" && is.sentences !== "0" && document.querySelector("[data-awaits-index]");
  if (showsForgotten || awaitsIndex) return location.reload();
  if (is.state === "complete" && was.state !== "complete") {
    latest.replaceChildren("Indexing has finished. Reload to see the final rankings.");
    latest.className = "notice";
  } else if (is.state === "complete") {
    return Object.assign(was, is);
  }
  shown.replaceWith(latest);
}

export function watchProgress() {
  const lost = document.getElementById("lost");
  let looking = false;
  setInterval(async () => {
    if (looking || document.hidden || !document.getElementById("progress")) return;
    looking = true;
    try {
      await look();
      lost.textContent = "";
    } catch (error) {
      const message = `This page may be out of date. ${error.message}`;
      if (lost.textContent !== message) lost.textContent = message;
    }
    looking = false;
  }, MILLISECONDS);
}
