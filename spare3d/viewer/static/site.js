// What every page may use: keys, requests that leave the page standing, and parts that load later.

const PATIENCE = 15_000; // ms for a write

/** Our server's reply. Throws with one line on why there is none, unless its status is `allowed`. */
export async function ask(url, options = {}, allowed = null) {
  const reply = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!reply.ok && reply.status !== allowed) throw new Error(await reply.text());
  return reply;
}

/** Post a form's `fields`, and return the JSON that comes back. */
export async function post(form, fields, allowed = null) {
  const body = new URLSearchParams(fields);
  const headers = { Accept: "application/json" };
  const signal = AbortSignal.timeout(PATIENCE);
  return (await ask(form.action, { method: "POST", body, headers, signal }, allowed)).json();
}

/** Put words in the notice that is nearest to an element. */
export function tell(element, words) {
  element.closest(":has(.notice[role])").querySelector(".notice[role]").textContent = words;
}

/** Whether CSS disables `control`, as it does during a request and just after a page appears. */
export function isInputBlocked(control) {
  return getComputedStyle(control).pointerEvents === "none";
}

/** Fill an element with what our server sends, or with its one line on why it cannot. */
export async function fill(element, url) {
  try {
    element.innerHTML = await (await ask(url)).text();
  } catch (failure) {
    const note = document.createElement("p");
    note.className = "waiting failure";
    note.textContent = failure.message;
    element.replaceChildren(note);
  }
}

/** Call back once, when the element comes near the screen. Stepping past it then costs nothing. */
export function whenNear(element, callback) {
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      callback();
    },
    { rootMargin: "1500px" },
  );
  watcher.observe(element);
}

for (const element of document.querySelectorAll("[data-load]")) {
  whenNear(element, () => fill(element, element.dataset.load));
}

// A page that Back brings out of memory shows what was, and its controls as they were left.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Such a form is sent once at a time, and its page is left only when the server has it.
for (const form of document.querySelectorAll("form[data-send]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    try {
      const { next } = await post(form, new FormData(form, event.submitter));
      location.assign(next);
    } catch (failure) {
      form.ariaBusy = null;
      tell(form, `Not saved yet. ${failure.message} Press ${event.submitter.innerText} again.`);
    }
  });
}

// Delegated, so that it also handles links that a script inserts.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  tell(link, "");
  link.ariaBusy = true;
  try {
    const response = await ask(link.href);
    const file = document.createElement("a");
    file.download = response.headers.get("Content-Disposition").split("filename=")[1];
    file.href = URL.createObjectURL(await response.blob());
    file.click();
  } catch (error) {
    tell(link, `Not downloaded: ${error.message}`);
  }
  link.ariaBusy = null;
});

/** Whether the control that has the focus does something of its own with this key. */
function isTaken({ key, target }) {
  if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return true;
  if (key.startsWith("Arrow")) return target.matches("[type=radio], pre");
  return key === "Enter" && target.matches("a, button, summary");
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || isTaken(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const controls = (document.querySelector("dialog[open]") ?? document.querySelector("main"))
    .querySelectorAll("[data-key]");
  const control = [...controls].find((each) => each.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  // What a tap could not reach yet, a key cannot either.
  if (key === "Enter" && (event.repeat || isInputBlocked(control))) return;
  control.click();
});
