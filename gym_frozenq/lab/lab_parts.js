// Builds the lab's elements, and fills them from a reply. All text goes in as text, never as HTML.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = ["svg", "polyline", "line"];

function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const box = (name, ...children) => make("div", { class: `fq-${name}` }, ...children);

// A screen reader would say the same words again, if they were written again.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Returns a function that calls `show` only when its data differ from the last.
function whenChanged(show) {
  let shown;
  return (...data) => {
    const now = JSON.stringify(data);
    if (now !== shown) show(...data);
    shown = now;
  };
}

// Each part below returns its element, and a function that brings it up to date.

function toolbar(fixed, send) {
  const { words } = fixed;
  const buttons = {};
  for (const name of ["play", "step", "skip", "again"]) {
    const attributes = { class: `fq-${name}`, type: "button", onclick: () => send(name) };
    buttons[name] = make("button", attributes, words[name] ?? "");
  }
  const menus = {};
  const labels = [["algorithm", fixed.algorithms], ["view", fixed.views]].map(([name, choices]) => {
    menus[name] = make(
      "select",
      { "aria-label": words[name], onchange: () => send(name, menus[name].value) },
      ...choices.map(([value, label]) => make("option", { value }, label)),
    );
    return make("label", {}, make("span", {}, words[name]), menus[name]);
  });
  const element = box("toolbar", box("buttons", ...Object.values(buttons)), box("menus", ...labels));
  return [element, (reply, isSettled) => {
    for (const [name, text] of Object.entries(reply.buttons)) write(buttons[name], text);
    for (const [name, menu] of Object.entries(menus)) {
      if (isSettled && menu.value !== reply[name]) menu.value = reply[name];
    }
  }];
}

function board(fixed, send) {
  const { words } = fixed;
  const picture = make("canvas", { role: "img", "aria-label": words.picture });
  const marks = box("marks");
  let count = 0;
  // A picture may hold only what changed since the one before.
  function draw(bitmap) {
    const { width, height } = bitmap;
    if (picture.width !== width || picture.height !== height) {
      Object.assign(picture, { width, height });
      picture.closest(".fq-lab").classList.toggle("fq-is-wide", width > 1.3 * height);
    }
    picture.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
    picture.dataset.frame = ++count;
    bitmap.close();
  }
  const place = (event) => {
    const area = picture.getBoundingClientRect();
    return [(event.clientX - area.left) / area.width, (event.clientY - area.top) / area.height];
  };
  const element = make("div", {
    class: "fq-board",
    tabindex: 0,
    role: "application",
    "aria-label": `${words.lake}. ${words.keys}`,
    onpointermove: (event) => send("point", ...place(event)),
    onclick: (event) => send("click", ...place(event)),
    onfocus: () => element.matches(":focus-visible") && send("move", 0, 0),
  }, picture, marks);
  const showMarks = whenChanged((boxes) => marks.replaceChildren(...boxes.map(([x, y, w, h]) => {
    const mark = make("div");
    Object.assign(mark.style, { left: `${x}%`, top: `${y}%`, width: `${w}%`, height: `${h}%` });
    return mark;
  })));
  return [element, (reply) => {
    if (reply.bitmap) draw(reply.bitmap);
    showMarks(reply.marks ?? []);
  }];
}

function tools(fixed, send) {
  const { words } = fixed;
  const tiles = fixed.tiles.map(([letter, name]) => make(
    "button",
    { type: "button", "data-tile": letter, onclick: () => send("brush", letter) },
    make("i", { "aria-hidden": true }),
    name,
  ));
  const restore = make("button", { type: "button", onclick: () => send("restore") }, words.restore);
  const actions = fixed.actions.map(([name, symbol], action) => make(
    "button",
    { type: "button", "aria-label": name, title: name, onclick: () => send("walk", action) },
    symbol,
  ));
  const group = (name, ...children) => make(
    "div",
    { class: `fq-group fq-${name}`, role: "group", "aria-label": words[name] },
    make("span", {}, words[name]),
    ...children,
  );
  const obstacle = make("p", { class: "fq-obstacle" });
  const element = box(
    "tools",
    group("tiles", ...tiles),
    obstacle,
    box("row", group("walk", ...actions), restore),
    make("p", { class: "fq-keys" }, words.keys),
  );
  return [element, (reply) => {
    for (const tile of tiles) {
      tile.disabled = Boolean(reply.obstacle);
      tile.setAttribute("aria-pressed", !reply.obstacle && tile.dataset.tile === reply.brush);
    }
    for (const action of actions) action.disabled = !reply.can_walk;
    // Not `disabled`, which would drop the keyboard's focus when the button has done its job.
    restore.setAttribute("aria-disabled", !reply.can_restore);
    write(obstacle, reply.obstacle);
  }];
}

function slider([name, label, stops], { words, slips }, send) {
  const input = make("input", {
    type: "range",
    min: 0,
    max: stops - 1,
    "aria-label": label,
  });
  const [value, note] = [make("b"), make("small")];
  const slide = () => send("slide", name, Number(input.value));
  // Each change of the slip makes the agent relearn, so that slider waits until it is let go.
  input.oninput = name === "slip" ? () => write(value, slips[input.value]) : slide;
  input.onchange = name === "slip" ? slide : null;
  const release = make("button", {
    type: "button",
    "aria-label": `${label}: ${words.release}`,
    onclick: () => {
      send("release", name);
      input.focus();
    },
  }, words.release);
  const element = box("slider", make("span", {}, label), input, box("reading", value, note, release));
  return [element, (reply, isSettled) => {
    const now = reply.sliders[name];
    const isHeld = !isSettled || input.matches(":active");
    if (!isHeld) input.value = now.stop;
    input.disabled = now.is_off;
    input.setAttribute("aria-valuetext", `${now.text} ${now.note}`.trim());
    if (!isHeld || name !== "slip") write(value, now.text);
    write(note, now.note);
    release.hidden = !now.can_release;
  }];
}

function curve({ words }) {
  const [score, scoreWords] = [make("b"), make("span")];
  const optimum = make("p", { class: "fq-optimum" });
  const plot = make("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const [xTicks, yTicks, legend] = [box("x-ticks"), box("y-ticks"), box("legend")];
  const chart = make(
    "div",
    { class: "fq-chart", role: "img", "aria-label": words.curve },
    yTicks, plot, xTicks,
  );
  const path = (name, points) => make("polyline", { class: name, points: points.join(" ") });
  const key = (name, text) => make("span", {}, make("i", { class: name }), text);
  const spans = (texts) => texts.map((text) => make("span", {}, text));
  const colour = (line, number) => `fq-line-${number % 6}${line.is_current ? " fq-current" : ""}`;
  const dotted = (points) => [...points.slice(0, 1), ...points]; // so that a single point shows
  const showChart = whenChanged((data) => {
    chart.hidden = !data;
    if (!data) return;
    plot.replaceChildren(
      ...[0, 50, 100].map((y) => path("fq-grid", [[0, y], [100, y]])),
      ...data.edits.map((x) => path("fq-edit", [[x, 0], [x, 100]])),
      path("fq-ceiling", data.ceiling),
      ...data.lines.map((line, n) => path(`${colour(line, n)} fq-old`, dotted(line.old))),
      ...data.lines.map((line, n) => path(colour(line, n), dotted(line.points))),
    );
    xTicks.replaceChildren(...spans([data.x_ticks[0], data.x_name, data.x_ticks[1]]));
    yTicks.replaceChildren(...spans(data.y_ticks));
    legend.replaceChildren(
      ...data.lines.map((line, n) => key(colour(line, n) + (line.points.length ? "" : " fq-old"), line.label)),
      ...(data.lines.some((line) => line.old.length) ? [key("fq-old", words.old)] : []),
      ...(data.ceiling.length ? [key("fq-ceiling", words.ceiling)] : []),
      ...(data.edits.length ? [key("fq-edit", words.edit)] : []),
    );
  });
  const element = box("card", box("score", score, scoreWords), optimum, chart, legend);
  return [element, (reply) => {
    write(score, reply.score);
    write(scoreWords, reply.score_words);
    write(optimum, reply.optimum);
    showChart(reply.chart);
  }];
}

function cellCard({ words }) {
  const [heading, summary, rows] = [make("b", { "aria-live": "polite" }), make("p"), make("tbody")];
  const columns = [words.action, "Q", words.visits, words.optimal, words.leads_to];
  const head = make("tr", {}, ...columns.map((text) => make("th", { scope: "col" }, text)));
  const table = make("table", {}, make("thead", {}, head), rows);
  const number = (text, isBest) => make("td", {}, isBest ? make("strong", {}, text) : text);
  const show = whenChanged((cell) => {
    write(heading, cell.heading);
    write(summary, cell.summary);
    table.hidden = !cell.actions.length;
    rows.replaceChildren(...cell.actions.map((row) => make(
      "tr",
      {},
      make("th", { scope: "row" }, row.action),
      number(row.q, row.is_greedy),
      number(row.visits),
      number(row.optimal, row.is_optimal),
      make("td", {}, ...row.outcomes.flatMap((text) => [make("span", {}, text), " "])),
    )));
  });
  const element = make("div", { class: "fq-card fq-cell" }, heading, summary, table);
  return [element, (reply) => reply.cell && show(reply.cell)];
}

function findings({ words }) {
  const list = make("ul", { tabindex: 0 });
  const show = whenChanged((texts) => {
    list.replaceChildren(...texts.map((text) => make("li", {}, text)));
    if (!texts.length) list.append(make("li", { class: "fq-none" }, words.no_findings));
  });
  const element = make("div", { class: "fq-card fq-findings" }, make("b", {}, words.findings), list);
  return [element, (reply) => {
    element.hidden = !reply.chart;
    show(reply.findings);
  }];
}

function failure({ words }) {
  const error = make("pre");
  const element = make("div", { class: "fq-card fq-error", role: "alert" }, make("b", {}, words.error), error);
  return [element, (reply) => {
    write(error, reply.error);
    element.hidden = !reply.error;
  }];
}

function refusal() {
  const element = make("p", { class: "fq-refusal", "aria-live": "assertive" });
  return [element, (reply) => write(element, reply.refusal)];
}

function messages({ words }) {
  const notice = make("p", { class: "fq-notice", role: "status" });
  const printed = make("pre", { tabindex: 0 });
  const output = make("div", { class: "fq-card fq-printed" }, make("b", {}, words.printed), printed);
  return [box("messages", notice, output), (reply) => {
    write(notice, reply.notice);
    output.hidden = !reply.printed;
    if (printed.textContent !== reply.printed) {
      printed.textContent = reply.printed;
      printed.scrollTop = printed.scrollHeight;
    }
  }];
}
