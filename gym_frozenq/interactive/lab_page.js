// Asks Python for a frame, shows it, and asks again. Only one request is ever under way, so
// nothing piles up while a cell runs, and nothing runs once the page has gone.

const BUSY_AFTER = 1500; // milliseconds without an answer
const LOST_AFTER = 5000; // from then on, a person's event is sent without waiting for the answer
const SHORTEST_FRAME = 25;
const ARROWS = { arrowleft: [0, -1], arrowdown: [1, 0], arrowright: [0, 1], arrowup: [-1, 0] };

function themeAround(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [0, 0, 0];
  return Number(red) + Number(green) + Number(blue) > 384 ? "dark" : "light";
}

function isTheNotebooks({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  return ctrlKey || metaKey || altKey || key === "Escape" || (shiftKey && key === "Enter");
}

function eventOfKey(event, keys) {
  const key = event.key.toLowerCase();
  if (isTheNotebooks(event) || event.target.matches("select, input, pre, ul")) return null;
  if (event.shiftKey && key in ARROWS) return ["move", ...ARROWS[key]];
  if (Object.hasOwn(keys, key)) return ["walk", keys[key]];
  if (key in ARROWS) return ["move", ...ARROWS[key]];
  if (key === "n") return ["step"];
  if (!event.target.matches(".fq-board")) return null;
  return { enter: ["paint"], " ": ["play"] }[key];
}

function build(root, fixed, send) {
  const updates = [];
  const add = ([element, update]) => {
    updates.push(update);
    return element;
  };
  const sliders = fixed.sliders.map((each) => add(slider(each, fixed, send)));
  root.lang = fixed.language;
  root.setAttribute("aria-label", fixed.words.title);
  root.append(
    add(toolbar(fixed, send)),
    box(
      "columns",
      box("left", add(board(fixed, send)), add(tools(fixed, send))),
      box(
        "right",
        box("card", ...sliders),
        add(curve(fixed)),
        add(cellCard(fixed)),
        add(messages(fixed)),
        add(findings(fixed)),
      ),
    ),
    make("p", { class: "fq-busy" }, fixed.words.busy),
  );
  root.addEventListener("keydown", (event) => {
    const found = eventOfKey(event, fixed.keys);
    // To a notebook, a plain key is a command, such as "select the next cell" or "add a cell".
    if (!isTheNotebooks(event)) event.stopPropagation();
    if (found) {
      event.preventDefault();
      send(...found);
    }
  });
  return updates;
}

function render({ model, el }) {
  const name = Math.random().toString(36).slice(2); // one lab can be on the page twice
  const host = box("host");
  const root = make("div", { class: "fq-lab", role: "group" });
  const hiding = make("style");
  let [events, updates, askedAt, timer, busyTimer, frame] = [[], null, null, 0, 0, 0];

  function ask() {
    clearTimeout(timer);
    clearTimeout(busyTimer);
    cancelAnimationFrame(frame);
    askedAt = performance.now();
    busyTimer = setTimeout(() => root.classList.add("fq-is-busy"), BUSY_AFTER);
    model.send({ from: name, page: String(performance.timeOrigin), events, theme: themeAround(host), is_first: !updates });
    events = [];
  }

  function send(...event) {
    const last = events.at(-1);
    const isGliding = ["point", "look", "slide"].includes(event[0]);
    const replaces = isGliding && last?.[0] === event[0] && (event[0] !== "slide" || last[1] === event[1]);
    events[events.length - Number(replaces)] = event;
    if (askedAt === null || (!isGliding && performance.now() - askedAt > LOST_AFTER)) ask();
  }

  function receive(reply) {
    if (reply.is_stale) return send("look");
    if (!updates) {
      if (!reply.fixed) return;
      updates = build(root, reply.fixed, send);
      host.append(root);
      hiding.textContent = `.${reply.still}, .jp-OutputArea-child:has(.${reply.still}) {display: none}`;
      document.head.append(hiding);
    }
    root.dataset.theme = reply.theme;
    root.classList.toggle("fq-is-running", reply.is_running);
    // A menu or a slider that a person has just moved is ahead of this reply.
    const isSettled = !events.some(([kind]) => ["slide", "algorithm", "view"].includes(kind));
    for (const update of updates) update(reply, isSettled);
    if (reply.to !== name) return;
    const spent = performance.now() - askedAt;
    askedAt = null;
    clearTimeout(busyTimer);
    root.classList.remove("fq-is-busy");
    if (events.length) return ask();
    if (reply.ask_again_in === null) return;
    // A browser gives no animation frames to a hidden tab, so the lab rests there.
    const askIfSeen = () => (document.hidden ? (frame = requestAnimationFrame(ask)) : ask());
    timer = setTimeout(askIfSeen, Math.max(1000 * reply.ask_again_in, SHORTEST_FRAME - spent));
  }

  const themeWatcher = new MutationObserver(() => send("look"));
  for (const each of [document.documentElement, document.body]) {
    themeWatcher.observe(each, { attributeFilter: ["data-jp-theme-name", "data-vscode-theme-id", "theme"] });
  }
  // Colab does not pass on what a later cell sends to this one.
  root.addEventListener("pointerenter", () => send("look"));
  model.on("msg:custom", receive);
  el.append(host);
  timer = setTimeout(ask); // by then the element is on the page, and has the notebook's colours

  return () => {
    model.off("msg:custom", receive);
    clearTimeout(timer);
    clearTimeout(busyTimer);
    cancelAnimationFrame(frame);
    themeWatcher.disconnect();
    hiding.remove();
  };
}

export default { render };
