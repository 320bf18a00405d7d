// The server renders every view. This sends forms to the REST routes, and shows the view that follows.
//
//   data-method   the form is a REST call        data-then      a route to POST to after it
//   data-next     the view to show then          data-move-on   show it too if the call's subject is gone
//   data-swap     a link that keeps the page     data-download  the form gives a file of this name
//   data-load     a part to load into it         data-focus     where the focus goes in a new view
//   data-working  what to say while waiting      aria-keyshortcuts   the key that presses it

import { call, download, page } from "./calls.js";
import { watchProgress } from "./progress.js";

const working = document.getElementById("working");
const failure = document.getElementById("failure");
let busy = false;
// A view that is due, but failed to load. What is on the screen is then out of date, and must not be acted on.
let due = null;

async function show(url) {
  const main = (await page(url)).querySelector("main");
  document.querySelector("main").replaceWith(main);
  due = null;
  history.replaceState(null, "", url);
  document.querySelector("[data-focus]")?.focus();
}

async function showAfterChange(url) {
  due = url;
  document.querySelector("main").classList.add("stale");
  await show(url).catch((error) => {
    throw new Error(`The next view did not load. ${error.message} Any button or key of this view tries again.`);
  });
}

function request(form, submitter) {
  const { method } = form.dataset;
  const fields = new FormData(form, submitter);
  if (form.enctype === "multipart/form-data") return { method, body: fields };
  const body = JSON.stringify(Object.fromEntries(fields));
  return { method, body, headers: { "Content-Type": "application/json" } };
}

async function send(form, submitter) {
  const { then, moveOn, next = location.href } = form.dataset;
  const response = await call(form.getAttribute("action"), request(form, submitter)).catch(async (error) => {
    if (moveOn !== undefined && [404, 409].includes(error.status)) await showAfterChange(next);
    throw error;
  });
  const answer = await response.json().catch(() => null);
  try {
    if (then) await call(then, { method: "POST" });
  } finally {
    await showAfterChange(next);
  }
  return answer?.notice;
}

function wait(element) {
  failure.textContent = "";
  working.textContent = element.closest("[data-working]")?.dataset.working ?? "";
}

// A key pressed early is dropped: it must not judge a sentence that nobody has seen, or one that was skipped.
async function act(element, work) {
  if (busy) return;
  busy = true;
  wait(element);
  let notice;
  try {
    notice = await (due ? showAfterChange(due) : work());
  } catch (error) {
    failure.textContent = error.message;
  } finally {
    busy = false;
    working.textContent = notice ?? "";
  }
}

async function load(holder) {
  holder.textContent = "Loading…";
  try {
    holder.replaceChildren(...(await page(holder.dataset.load)).body.childNodes);
  } catch (error) {
    holder.textContent = error.message;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const { method, download: name } = form.dataset;
  if (!method && !name) return wait(form);
  event.preventDefault();
  if (method) act(form, () => send(form, event.submitter));
  else act(form, () => download(`${form.action}?${new URLSearchParams(new FormData(form))}`, name));
});

document.addEventListener("click", (event) => {
  // The second click of a double click would land on the next sentence's button.
  if (event.detail > 1 && event.target.closest("[data-method] button")) event.preventDefault();
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (!link.download && link.dataset.swap === undefined) return wait(link);
  event.preventDefault();
  act(link, () => (link.download ? download(link.href, link.download) : show(link.href)));
});

document.addEventListener("keydown", (event) => {
  if (busy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

document.addEventListener(
  "toggle",
  ({ target }) => target.open && target.querySelectorAll("[data-load]").forEach(load),
  true,
);

// The Back button restores a page as it was left.
addEventListener("pageshow", () => (working.textContent = ""));

watchProgress();
for (const holder of document.querySelectorAll("[data-load]:not(details *)")) await load(holder);
