// Asks Python for a frame, draws it, and only then asks again. So no frame ever waits in a queue:
// a slow page gets fewer of them, and nothing runs once the page has gone.

const BUSY_AFTER = 1500; // milliseconds without an answer
const LOST_AFTER = 5000; // from then on, a person's event is sent without waiting for the answer
const SHORTEST_FRAME = 1000 / 30;
// Jupyter's server holds an answer back until its "busy" message is acknowledged, and TCP waits
// 40 ms for data to send that acknowledgement with. An empty message is such data.
const NUDGE_AFTER = [22, 44];
const ARROWS = { arrowleft: [0, -1], arrowdown: [1, 0], arrowright: [0, 1], arrowup: [-1, 0] };

function themeAround(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [0, 0, 0];
  return Number(red) + Number(green) + Number(blue) > 384 ? "dark" : "light";
}

function decoded(png) {
  const text = atob(png);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes], { type: "image/png" }));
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
    add(failure(fixed)),
    box(
      "columns",
      box("left", add(refusal()), add(board(fixed, send)), add(tools(fixed, send))),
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
  let [asked, shown] = [0, null]; // the numbers of the latest request, and of the frame on the page
  let nudges = [];

  function ask() {
    clearTimeout(timer);
    clearTimeout(busyTimer);
    cancelAnimationFrame(frame);
    askedAt = performance.now();
    busyTimer = setTimeout(() => root.classList.add("fq-is-busy"), BUSY_AFTER);
    const page = String(performance.timeOrigin);
    model.send({ from: `${name} ${++asked}`, page, events, theme: themeAround(host), frame: shown });
    events = [];
    nudges = NUDGE_AFTER.map((wait) => setTimeout(() => model.send({}), wait));
  }

  function send(...event) {
    const last = events.at(-1);
    const isGliding = ["point", "look", "slide"].includes(event[0]);
    const replaces = isGliding && last?.[0] === event[0] && (event[0] !== "slide" || last[1] === event[1]);
    events[events.length - Number(replaces)] = event;
    if (askedAt === null || (!isGliding && performance.now() - askedAt > LOST_AFTER)) ask();
  }

  async function receive(reply) {
    const isAwaited = () => reply.to === `${name} ${asked}`;
    if (!isAwaited()) return reply.is_stale && send("look");
    nudges.forEach(clearTimeout);
    const bitmap = reply.picture && (await decoded(reply.picture));
    if (!isAwaited()) return;
    if (!updates) {
      updates = build(root, reply.fixed, send);
      host.append(root);
      // Only the still's own output: an outer one may be a container that holds the lab too.
      const output = `.jp-OutputArea-child:has(> .jp-OutputArea-output > .${reply.still})`;
      hiding.textContent = `.${reply.still}, ${output} {display: none}`;
      document.head.append(hiding);
    }
    root.dataset.theme = reply.theme;
    root.classList.toggle("fq-is-running", reply.is_running);
    // A menu or a slider that a person has just moved is ahead of this reply.
    const isSettled = !events.some(([kind]) => ["slide", "algorithm", "view"].includes(kind));
    for (const update of updates) update({ ...reply, bitmap }, isSettled);
    shown = reply.frame;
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
    themeWatcher.observe(each, { attributeFilter: ["data-jp-theme-name", "data-vscode-theme-id", "data-theme", "theme"] });
  }
  // Colab does not pass on what a later cell sends to this one, and marimo tells us of no cell.
  root.addEventListener("pointerenter", () => send("look"));
  model.on("msg:custom", receive);
  el.append(host);
  timer = setTimeout(ask); // by then the element is on the page, and has the notebook's colours

  return () => {
    model.off("msg:custom", receive);
    asked++; // so that a picture which is being decoded is dropped
    [timer, busyTimer, ...nudges].forEach(clearTimeout);
    cancelAnimationFrame(frame);
    themeWatcher.disconnect();
    hiding.remove();
  };
}

export default { render };
