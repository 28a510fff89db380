// The banner, and the buttons that teach and run.

import { $, html, write } from "./dom.js";
import { letGo } from "./jog.js";
import { connect, onChange, send, state } from "./link.js";
import "./plots.js";
import "./view.js";

function ask(request) {
  $("notice").hidden = true;
  send(request);
}

function stop() {
  send({ do: "stop" });
  letGo();
}

function showBanner({ connected, guard, stale, watching, scene }) {
  const name = connected ? (guard?.state ?? "no guard") : "disconnected";
  const slowed = guard?.scale < 1 && `at ${Math.round(100 * guard.scale)}% speed`;
  const reason = name === "disarmed" ? "press Arm to let it move" : guard?.reason;
  const notes = new Set([reason, stale, slowed, watching && "another tab has control"]);
  $("banner").dataset.state = name;
  write("state", name);
  write("reason", connected ? [...notes].filter(Boolean).join(" · ") : "the stop button cannot reach the arm");
  const mine = connected && !watching;
  $("take").hidden = !(connected && watching);
  $("clear").hidden = !(mine && name === "stopped");
  $("arm").hidden = !(mine && name === "disarmed");
  $("disarm").hidden = !(mine && guard && name !== "disarmed" && !scene.robot.simulation);
  $("view").classList.toggle("stale", !connected || Boolean(stale));
}

function showControls({ connected, watching, recording, moving, demo, guard }) {
  const mine = connected && !watching;
  $("teach").disabled = $("library").disabled = !mine || Boolean(moving);
  $("teach").classList.toggle("recording", Boolean(recording));
  $("name").disabled = $("record").disabled = Boolean(recording);
  $("record").className = recording ? "" : "main";
  $("save").className = recording ? "main" : "";
  write("hint", recording ? `● recording ${recording}` : "record, jog through the task, save");
  const ready = mine && !moving && !recording;
  $("run").disabled = $("home").disabled = !(ready && demo && guard?.state === "idle");
  $("reset").disabled = !ready;
  $("cancel").disabled = !(connected && (moving || guard?.state === "policy"));
}

function showDemos({ demos, demo }) {
  const buttons = demos.map((name) => {
    const onclick = () => ask({ do: "load", name });
    return html("button", { textContent: name, title: name, ariaPressed: name === demo?.name, onclick });
  });
  $("demos").replaceChildren(...buttons);
  const marks = demo?.keyframes ? `, ${demo.keyframes.length} keyframes` : "";
  const prompt = demos.length ? "choose one to run" : "none yet";
  write("chosen", demo ? `${demo.name}: ${demo.seconds.toFixed(1)} s${marks}` : prompt);
  let number = 1;
  while (demos.includes(`demo_${number}`)) number += 1;
  $("name").placeholder = `demo_${number}`;
}

function showRobot({ robot, parts }) {
  write("robot", robot.name);
  $("gripper").hidden = !robot.gripper;
  $("reset").hidden = !robot.simulation;
  $("keys").hidden = !parts.some((part) => part.name.startsWith("key_"));
}

onChange((changes) => {
  showBanner(state);
  showControls(state);
  if (changes.scene) showRobot(changes.scene);
  if (changes.demos || "demo" in changes) showDemos(state);
  if (changes.recording) $("name").value = "";
  if (changes.tool) write("tool", changes.tool.map((value) => value.toFixed(3)).join("  "));
  if (changes.pressed) write("pressed", changes.pressed.keys);
  if (changes.pressed?.count) $("keys").hidden = false;
  const movedOn = ["teleop", "stopped"].includes(changes.guard?.state);
  if (movedOn && $("notice").className !== "failed") $("notice").hidden = true;
  if (changes.notice) {
    write("notice", changes.notice.text);
    Object.assign($("notice"), { hidden: false, className: changes.notice.failed ? "failed" : "" });
  }
});

for (const button of document.querySelectorAll("[data-do]")) {
  button.onclick = () => ask({ do: button.dataset.do });
}
$("record").onclick = () => {
  document.activeElement.blur(); // so that the keys jog
  ask({ do: "record", name: $("name").value.trim() || $("name").placeholder });
};
$("name").onkeydown = (event) => event.key === "Enter" && $("record").click();
$("run").onclick = () => ask({ do: "run", name: state.demo.name });
$("stop").onpointerdown = $("stop").onclick = stop; // on the press, not the release
addEventListener("keydown", (event) => event.key === "Escape" && stop());
connect();
