// What each key and button does.

function edit(changes) {
  change(current, changes);
  drawMark();
}

function tick(box, worth) {
  const { boxes, ticks } = onScreen(current);
  const next = ticks ? [...ticks] : boxes.map(() => 0);
  if (box >= boxes.length) return;
  next[box] = next[box] === worth ? 0 : worth;
  edit({ ticks: next, extra_credit: null });
}

const tickAll = (worth) => edit({ ticks: onScreen(current).boxes.map(() => worth), extra_credit: null });

function asBefore() {
  const { ticks, comment, extra_credit } = current.earlier ?? {};
  if (!ticks) return;
  change(current, { ticks, comment, extra_credit });
  show(current);
}

function escape() {
  const picture = $("#texts .large");
  if (picture) return picture.classList.remove("large");
  if (given(current)) putBack(current);
  show(current);
}

const step = (by) => show(pack.answers[pack.answers.indexOf(current) + by] ?? current);

// A zero must be asked for, so that a second press of Enter never gives one to an unread answer.
function finish() {
  document.activeElement.blur();
  if (!onScreen(current).ticks) return say("Nothing is ticked. Press 0 for no marks, or → to skip.", true);
  const done = current;
  const place = pack.answers.indexOf(done);
  give(done);
  const onward = [...pack.answers.slice(place), ...pack.answers.slice(0, place)];
  const next = onward.find((answer) => !given(answer));
  let news = "";
  if (next && next.archive !== done.archive) news = " This student has a different archive.";
  if (next && next.question !== done.question) news = " This is another question: ? shows it, with examples.";
  say(`Gave ${done.code} ${outOf(given(done))}.${news}`);
  show(next ?? pack.answers[place + 1] ?? done);
}

function save() {
  const file = saveFile();
  const started = pack.answers.filter((answer) => stateOf(answer) === "started").length;
  const saved = file ? `Saved ${count(file.count, "mark")} to ${file.name}, in your downloads.` : "No marks to save yet.";
  say(started ? `${saved} Left out: ${count(started, "answer")} begun or changed, but not finished with Enter.` : saved, started > 0);
  drawProgress();
}

// Comments are reused line by line. The commonest comes first, and typing narrows the list.
let chosen = -1;

function drawBank() {
  const typed = $("#comment").value.split("\n").at(-1).trim().toLowerCase();
  const uses = new Map();
  for (const mark of givenMarks()) {
    if (mark.question !== current.question || slot(mark) === slot(current)) continue;
    for (const line of mark.comment.split("\n")) uses.set(line.trim(), (uses.get(line.trim()) ?? 0) + 1);
  }
  const lines = [...uses.keys()].filter((line) => line && line.toLowerCase().includes(typed));
  lines.sort((a, b) => uses.get(b) - uses.get(a) || a.localeCompare(b));
  chosen = -1;
  $("#bank").replaceChildren(...lines.map((line, place) => element("li", { onclick: () => reuse(place) }, line)));
}

function reuse(place) {
  const rows = [...$("#bank").children];
  const lines = $("#comment").value.split("\n");
  // The line being typed gives way to the chosen one, which holds all that was typed of it.
  chosen = (place + rows.length) % rows.length;
  lines[lines.length - 1] = rows[chosen].textContent;
  rows.forEach((row, number) => row.classList.toggle("chosen", number === chosen));
  rows[chosen].scrollIntoView({ block: "nearest" });
  $("#comment").value = lines.join("\n");
  edit({ comment: $("#comment").value });
}

function commentKey(event) {
  const canReuse = $("#bank").children.length > 0;
  if (event.key === "Escape") return () => $("#comment").blur();
  if (event.key === "Enter" && !event.shiftKey) return finish;
  if (event.key === "ArrowDown" && canReuse) return () => reuse(chosen + 1);
  if (event.key === "ArrowUp" && chosen >= 0) return () => reuse(chosen - 1);
}

const KEYS = {
  a: () => tickAll(1),
  b: asBefore,
  c: () => $("#comment").focus(),
  n: () => $("#asides").toggleAttribute("open"),
  s: save,
  "?": () => $("#help").showModal(),
  enter: finish,
  escape,
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  arrowup: () => $("#scroll").scrollBy(0, -120),
  arrowdown: () => $("#scroll").scrollBy(0, 120),
};

function pageKey(event) {
  const digit = (event.code.match(/^Digit(\d)$/) ?? event.key.match(/^(\d)$/))?.[1]; // On any layout.
  const half = [...HALF_KEYS].indexOf(event.key.toUpperCase());
  if (digit === "0") return () => tickAll(0);
  // Where Shift is how a digit is typed, as in France, it does not mean half.
  if (digit) return () => tick(digit - 1, event.shiftKey && event.key !== digit ? 0.5 : 1);
  if (half >= 0) return () => tick(half, 0.5);
  if (event.key === "Enter" && event.target.matches("header button, footer button, summary")) return;
  return KEYS[event.key.toLowerCase()];
}

addEventListener("keydown", (event) => {
  if ($("#help").open || event.isComposing || event.altKey) return;
  let action = event.target === $("#comment") ? commentKey(event) : pageKey(event);
  if (event.ctrlKey || event.metaKey) action = event.key === "s" ? save : undefined;
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});

// A click leaves the focus nowhere, so that Enter never presses the same button again.
addEventListener("mousedown", (event) => {
  if (event.target.closest("button, summary")) document.activeElement.blur();
  if (event.target.closest("button, summary, #bank")) event.preventDefault();
});
// The second click of a double-click would land on whatever the first one put under the pointer.
addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
$("#help").onclose = () => document.activeElement.blur();

$("#save").onclick = save;
$("#show-help").onclick = KEYS["?"];
$("#next").onclick = finish;
$("#none").onclick = () => tickAll(0);
$("#all").onclick = KEYS.a;
$("#as-before").onclick = asBefore;
$("#texts").onclick = ({ target }) => target.matches("img") && target.classList.toggle("large");
$("#comment").onfocus = drawBank;
$("#comment").oninput = () => {
  edit({ comment: $("#comment").value });
  drawBank();
};
$("#open").onchange = async ({ target }) => {
  try {
    const { taken, of } = openFile(await target.files[0].text());
    say(`Took in ${taken} of the file's ${count(of, "mark")}. Any others are older, or for other answers.`);
  } catch {
    say("That is not a file of marks saved from this course's packs.", true);
  }
  target.value = "";
  $("#help").close();
  resume();
};

addEventListener("resize", () => show(current));
// The same pack may be open in another tab.
addEventListener("storage", () => {
  recall();
  show(current);
});
addEventListener("beforeunload", (event) => !browserKeepsMarks && unsaved().length && event.preventDefault());

function resume() {
  show(pack.answers.find((answer) => !given(answer)) ?? pack.answers[0]);
}

say("Tick the boxes that are met with their numbers, then press Enter. ? shows the question, examples and every key.");
recall();
resume();
