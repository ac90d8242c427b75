// Guesses, and the two switches, which keep their setting from one question to the next.

function bind(id, apply) {
  const box = document.getElementById(id);
  box.checked = JSON.parse(sessionStorage.getItem(id)) ?? box.defaultChecked;
  apply(box.checked);
  box.addEventListener("change", () => {
    sessionStorage.setItem(id, box.checked);
    apply(box.checked);
  });
  return box;
}

const classes = document.body.classList;
bind("hidden-lines", (on) => classes.toggle("no-hidden-lines", !on));
const reveal = bind("reveal", (on) => classes.toggle("revealed", on));

const options = [...document.querySelectorAll(".option input")];
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

for (const [place, option] of options.entries()) {
  // A guess reveals this answer only, so that the next question can be tried too.
  option.addEventListener("click", () => {
    reveal.checked = true;
    classes.add("revealed");
    document.getElementById("verdict").focus({ preventScroll: true }); // which frees the arrows
  });
  // The browser's own arrows would choose as they move.
  option.addEventListener("keydown", (event) => {
    if (event.altKey || !(event.key in STEPS || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") option.click();
    else options.at((place + STEPS[event.key]) % options.length).focus();
  });
}
