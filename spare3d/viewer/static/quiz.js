// A question's clock, and its choice, which lasts through a reload until the server has it.

const form = document.getElementById("ask");
if (form) {
  const kept = sessionStorage.getItem(form.action);
  if (kept) form.elements.choice.value = kept;
  form.addEventListener("change", ({ target }) => sessionStorage.setItem(form.action, target.value));

  // The selection must stay on the choice that is being sent.
  form.addEventListener("click", (event) => {
    if (form.ariaBusy && event.target.matches("[name=choice]")) event.preventDefault();
  });
  // The server may have recorded an attempt that timed out. From the second attempt on, the URL
  // holds the latest confirmed choice, so that a reload also says if another choice counted.
  let attemptCount = 0;
  form.addEventListener("submit", () => {
    if (++attemptCount === 1) return;
    history.replaceState(null, "", `${form.action}?choice=${form.elements.choice.value}`);
  });
}

for (const clock of document.querySelectorAll("time[data-seconds]")) {
  const start = Date.now() - 1000 * clock.dataset.seconds;
  const tick = () => {
    const seconds = Math.floor((Date.now() - start) / 1000);
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  };
  tick();
  setInterval(tick, 250);
}
