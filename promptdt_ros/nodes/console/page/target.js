// The target that the tool follows while it is held: the ring moves it level, the knob up and down.

import { add, camera, lens, project, unproject } from "./camera.js";
import { $, set } from "./dom.js";
import { state } from "./link.js";

let drag = null;

export const target = () => drag?.point ?? null;

export function dropTarget() {
  drag = null;
  if (state.tool) drawTarget();
}

export function drawTarget() {
  const [[x, y], [x1, y1]] = [project(target() ?? state.tool), project(state.tool)];
  set($("leash"), { x1, y1, x2: x, y2: y });
  set($("target"), { transform: `translate(${x} ${y})` });
}

$("target").onpointerdown = (event) => {
  event.stopPropagation();
  if (event.button) return;
  $("target").setPointerCapture(event.pointerId);
  const upright = $("knob").contains(event.target);
  drag = { upright, from: state.tool, point: state.tool, grabbed: [event.x, event.y] };
};

$("target").onpointermove = (event) => {
  if (!drag) return;
  const moved = add([event.x, event.y], drag.grabbed, -1);
  if (drag.upright) {
    // Bounded, or a twitch of the pointer would be a long move when seen from above.
    const metres = camera.distance / lens().focal / Math.max(Math.cos(camera.pitch), 0.5);
    drag.point = add(drag.from, [0, 0, -moved[1]], metres);
  } else {
    drag.point = unproject(add(project(drag.from), moved), drag.from[2]) ?? drag.point;
  }
  drawTarget();
};

$("target").onlostpointercapture = dropTarget;
