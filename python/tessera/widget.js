// The view of _widget.py. One request is under way at a time, so a slow model builds no backlog.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function choice(options, onchange) {
  const select = make("select", {}, ...options.map((option) => make("option", {}, option)));
  select.onchange = () => onchange(select.value);
  return select;
}

// Gives the row's inputs, and a function that shows a value in them.
function parameterInputs({ name, type, choices, notches }, set) {
  if (type === "bool") {
    const box = make("input", { type: "checkbox", name, onchange: () => set(box.checked) });
    return [[box], (value) => (box.checked = value)];
  }
  if (type === "choice") {
    const select = Object.assign(choice(choices, set), { name });
    return [[select], (value) => (select.value = value)];
  }
  const text = make("input", { type: "text", name, onchange: () => set(text.value) });
  text.onkeydown = ({ key }) => key === "Enter" && text.blur();
  const showText = (value) => {
    if (!text.matches(":focus")) text.value = value ?? "";
  };
  if (notches.length === 0) return [[text], showText];

  const slider = make("input", { type: "range", name, min: 0, max: notches.length - 1 });
  slider.oninput = () => set((text.value = notches[slider.value]));
  const show = (value) => {
    showText(value);
    const distances = notches.map((notch) => Math.abs(notch - value));
    if (!slider.matches(":active")) slider.value = distances.indexOf(Math.min(...distances));
  };
  return [[slider, text], show];
}

function render({ model, el }) {
  const layout = model.get("layout_of_model");
  const id = Math.random();
  const waiting = new Map(); // the latest request of each control
  let underWay = false;
  let playing = false;

  function sendNext() {
    if (underWay) return;
    const [key, request] = waiting.entries().next().value ?? [];
    waiting.delete(key);
    if (!request && !playing) return;
    underWay = true;
    model.send({ id, ...(request ?? stepRequest()) });
  }
  function ask(key, request) {
    waiting.set(key, request);
    sendNext();
  }
  function setPlaying(wanted) {
    playing = wanted;
    play.textContent = playing ? "Pause" : "Play";
    sendNext();
  }
  const stepRequest = () => ({ step: Math.max(1, Math.floor(Number(pace.value)) || 1) });
  const button = (label, onclick) => make("button", { onclick }, label);
  const row = (label, title, ...inputs) => make("label", { title }, make("span", {}, label), ...inputs);

  const play = button("Play", () => setPlaying(!playing));
  const pace = make("input", { type: "number", min: 1, value: layout.steps_a_frame, name: "pace" });
  const field = choice(layout.fields, (name) => ask("field", { field: name }));
  const plane = make("input", { type: "range", min: 0, max: layout.depth - 1, name: "plane" });
  plane.oninput = () => ask("plane", { plane: Number(plane.value) });
  const picture = make("img", { alt: layout.title });
  const clock = make("span", { className: "clock" });
  const problem = make("p", { className: "problem", role: "alert" });
  const observables = make("dl");

  const shows = new Map();
  const rows = layout.controls.map((control) => {
    const { name, unit, help } = control;
    const set = (value) => ask(`set ${name}`, { set: { [name]: value } });
    const [inputs, show] = parameterInputs(control, set);
    shows.set(name, show);
    return row(unit ? `${name} (${unit})` : name, help, ...inputs);
  });

  function showStatus() {
    const status = model.get("status");
    clock.textContent = `step ${status.step}${status.finished ? ", finished" : ""}`;
    problem.textContent = status.problem;
    if (!waiting.has("field")) field.value = status.field;
    if (!plane.matches(":active")) plane.value = status.plane;
    for (const [name, show] of shows) {
      if (!waiting.has(`set ${name}`)) show(status.parameters?.[name]);
    }
    observables.replaceChildren(
      ...Object.entries(status.observables ?? {}).flatMap(([name, value]) => [
        make("dt", {}, name),
        make("dd", {}, value),
      ]),
    );
  }
  function showPicture() {
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([model.get("png")], { type: "image/png" }));
  }

  model.on("change:status", showStatus);
  model.on("change:png", showPicture);
  model.on("msg:custom", ({ answers }) => {
    if (answers !== id) return;
    const status = model.get("status");
    if (status.finished || status.problem) setPlaying(false);
    requestAnimationFrame(() => {
      underWay = false;
      sendNext();
    });
  });
  showStatus();
  showPicture();

  const buttons = make(
    "div",
    { className: "buttons" },
    play,
    button("Step", () => ask("step", stepRequest())),
    button("Reset", () => ask("reset", { reset: true })),
    clock,
  );
  const panel = make(
    "div",
    { className: "panel" },
    buttons,
    row("steps a frame", "At most; a frame takes a tenth of a second", pace),
    row("field", "The field in the picture", field),
    ...(layout.depth > 0 ? [row("z", "The plane in the picture", plane)] : []),
    ...rows,
    problem,
    observables,
  );
  panel.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes Enter and the arrow keys
  el.append(make("div", { className: "tessera" }, picture, panel));
  return () => {
    playing = false;
    URL.revokeObjectURL(picture.src);
  };
}

export default { render };
