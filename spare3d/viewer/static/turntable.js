// Dragging turns the solid. The server draws each frame with the engine that drew the release.

import { fill, whenNear } from "./site.js";

const DEGREES_ACROSS = 240; // for a drag over the whole picture
const card = document.getElementById("turntable");
const stage = card.querySelector(".stage");
const views = [...card.querySelectorAll("[data-azimuth]")];
let azimuth = 30;
let elevation = 22;
let shown = null;
let busy = false;

function address() {
  const url = new URL(card.querySelector("[name=look]:checked").value, location);
  url.searchParams.set("azimuth", azimuth);
  url.searchParams.set("elevation", elevation);
  return url.href;
}

// One request at a time, always for the latest angle, so that a slow link skips frames.
async function draw() {
  for (const view of views) {
    const { dataset } = view;
    view.ariaPressed = +dataset.azimuth === azimuth && +dataset.elevation === elevation;
  }
  const poseDescription = card.querySelector("[aria-pressed=true]")?.title;
  const angles = `azimuth ${Math.round(azimuth)}°, elevation ${Math.round(elevation)}°`;
  card.querySelector("output").value = poseDescription ? `${poseDescription}: ${angles}` : angles;
  if (busy) return;
  busy = true;
  while (shown !== address()) {
    shown = address();
    await fill(stage, shown);
  }
  busy = false;
}

let last = null;
stage.addEventListener("pointerdown", (event) => {
  stage.setPointerCapture(event.pointerId);
  last = event;
});
stage.addEventListener("lostpointercapture", () => (last = null));
stage.addEventListener("pointermove", (event) => {
  if (event.pointerId !== last?.pointerId) return;
  const rate = DEGREES_ACROSS / stage.clientWidth;
  azimuth -= rate * (event.clientX - last.clientX);
  azimuth -= 360 * Math.round(azimuth / 360);
  elevation = Math.max(-90, Math.min(90, elevation + rate * (event.clientY - last.clientY)));
  last = event;
  draw();
});

for (const view of views) {
  view.addEventListener("click", () => {
    azimuth = +view.dataset.azimuth;
    elevation = +view.dataset.elevation;
    draw();
  });
}
card.addEventListener("change", draw);
whenNear(stage, draw);
