// The server renders every view. This sends forms to the REST routes, and shows the view that follows.
//
//   data-method   the form is a REST call     data-then    a route to POST to after it
//   data-next     the view to show then       data-focus   where the focus goes in that view
//   data-working  what to say while waiting   aria-keyshortcuts   the key that presses it

const working = document.getElementById("working");
const failure = document.getElementById("failure");
const PROGRESS_MILLISECONDS = 3000;
let busy = false;

async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server did not answer. Check that it is running, then try again.");
  });
  if (response.status === 401) throw new Error("The key is needed again. Reload the page to enter it.");
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The server answered ${response.status}. Reload the page.`);
  }
  return response;
}

async function view(url) {
  return new DOMParser().parseFromString(await (await call(url)).text(), "text/html");
}

function request(form, submitter) {
  const { method } = form.dataset;
  const fields = new FormData(form, submitter);
  if (form.enctype === "multipart/form-data") return { method, body: fields };
  const body = JSON.stringify(Object.fromEntries(fields));
  return { method, body, headers: { "Content-Type": "application/json" } };
}

async function send(form, submitter) {
  const { then, next = location.href } = form.dataset;
  await call(form.getAttribute("action"), request(form, submitter));
  if (then) await call(then, { method: "POST" });
  document.querySelector("main").replaceWith((await view(next)).querySelector("main"));
  history.replaceState(null, "", next);
  document.querySelector("[data-focus]")?.focus();
}

function wait(element) {
  failure.textContent = "";
  working.textContent = element.closest("[data-working]")?.dataset.working ?? "";
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.method) return wait(form);
  event.preventDefault();
  // A key pressed early is dropped: it must not judge a sentence that nobody has seen.
  if (busy) return;
  busy = true;
  wait(form);
  try {
    await send(form, event.submitter);
  } catch (error) {
    failure.textContent = error.message;
  } finally {
    busy = false;
    working.textContent = "";
  }
});

document.addEventListener("click", (event) => {
  // The second click of a double click would land on the next sentence's button.
  if (event.detail > 1 && event.target.closest("[data-method] button")) event.preventDefault();
  const link = event.target.closest("a");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) wait(link);
});

document.addEventListener("keydown", (event) => {
  if (busy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

// The Back button restores a page as it was left.
addEventListener("pageshow", () => (working.textContent = ""));

const watch = setInterval(async () => {
  if (!document.getElementById("indexing")) return clearInterval(watch);
  const latest = (await view("/")).getElementById("indexing");
  const shown = document.getElementById("indexing");
  if (latest) return shown?.replaceWith(latest);
  shown?.replaceChildren("Indexing has finished. Reload to see the final rankings.");
  clearInterval(watch);
}, PROGRESS_MILLISECONDS);
