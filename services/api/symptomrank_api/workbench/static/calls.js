// Requests to this server. Each failure is an Error whose message says what to do.

function parse(text) {
  return new DOMParser().parseFromString(text, "text/html");
}

async function cause(response) {
  if (response.status === 401) return "The key is needed again. Reload the page to enter it.";
  const text = await response.text();
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const said = isJson ? JSON.parse(text).detail : parse(text).getElementById("problem")?.textContent;
  return said?.trim() ?? `The server answered ${response.status}. Reload the page.`;
}

export async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server did not answer. Check that it is running, then try again.");
  });
  if (!response.ok) throw Object.assign(new Error(await cause(response)), { status: response.status });
  return response;
}

export async function page(url) {
  return parse(await (await call(url)).text());
}

// A browser that follows a download link by itself shows nothing when it fails.
export async function download(url, name) {
  const response = await call(url);
  const given = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: given ?? name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
