// Draw the page from the pack and its marks. HTML comes only from the pack, which escaped it.

const $ = (selector) => document.querySelector(selector);
const HALF_KEYS = "QWERTYUIO";
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const extra = (mark) => (mark.extra_credit ? ` + ${mark.extra_credit} extra` : "");
const outOf = (mark) => `${score(mark)} of ${questionOf(mark).points}${extra(mark)}`;
const sameQuestion = (answer) => pack.answers.filter((other) => other.question === answer.question);
let current = pack.answers[0];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(label, onclick, attributes) {
  const made = element("button", { onclick }, label);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function say(text, isWarning = false) {
  $("#said").textContent = text;
  $("#said").className = isWarning ? "warning" : "";
}

function stateOf(answer) {
  if (draftOf(answer)) return "started";
  return given(answer) ? "marked" : "unmarked";
}

function show(answer) {
  current = answer;
  const question = questionOf(answer);
  const peers = sameQuestion(answer);
  $("#code").textContent = answer.code;
  $("#place").textContent = `${peers.indexOf(answer) + 1} of ${peers.length} · ${count(answer.words, "word")}`;
  $("#answer").innerHTML = answer.html;
  $("#comment").value = onScreen(answer).comment;
  $("#note").innerHTML = question.note;
  $("#guidance").innerHTML = question.guidance;
  drawFlags(answer);
  drawEarlier(answer.earlier);
  drawKey(answer);
  drawMark();
  fit($("#boxes"), $("#boxes"), 14, 11.5);
  fit($("#reference"), $("#reference"), 13, 11);
  fit($("#texts"), $("#scroll"), 17, answer.earlier ? 13 : 14);
  $("#scroll").scrollTop = 0;
}

// On a small screen, slightly smaller type is quicker than scrolling.
function fit(text, frame, largest, smallest) {
  for (let size = largest; size >= smallest; size -= 0.5) {
    text.style.fontSize = `${size}px`;
    if (frame.scrollHeight <= frame.clientHeight) return;
  }
}

function drawFlags({ question, draft, twins, twin, asides }) {
  const marked = sameQuestion({ question }).find((other) => twins.includes(other.code) && given(other));
  const closest = marked ? `${marked.code} (you gave ${outOf(given(marked))})` : twins[0];
  const more = twins.length > 1 ? ` and ${count(twins.length - 1, "other answer")}` : "";
  $("#note").className = draft ? "flag" : "";
  $("#draft").hidden = !draft;
  $("#draft").textContent = `${draft}% of the words follow the package's draft.`;
  $("#twins").hidden = !twins.length;
  $("#twins summary").textContent = `Nearly identical to ${closest}${more}.`;
  $("#twins div").innerHTML = twin;
  Object.assign($("#asides"), { hidden: !asides, open: false });
  $("#asides p").textContent = asides;
}

function drawEarlier(earlier) {
  $("#desk").classList.toggle("resubmitted", Boolean(earlier));
  $("#earlier").hidden = !earlier;
  $("#earlier h3").textContent = earlier?.heading ?? "";
  $("#earlier p").textContent = earlier?.comment ?? "";
  $("#earlier div").innerHTML = earlier?.html ?? "";
  $("#as-before").hidden = !earlier?.ticks;
}

// The counts that the answer quotes light up in the key, in the bin where there are most.
function drawKey(answer) {
  $("#archive").textContent = answer.archive;
  $("#key").innerHTML = questionOf(answer).keys[answer.archive];
  $("#own").textContent = answer.own;
  const numbers = $("#answer").textContent.match(/\d+(\.\d+)?(?![\d.]*\s*%)/g) ?? [];
  const quoted = new Set(numbers.map(Math.round));
  const byBin = [...document.querySelectorAll("#key tbody")].map((bin) =>
    [...bin.querySelectorAll("data")].filter((figure) => quoted.has(Number(figure.textContent))),
  );
  const [best = []] = byBin.sort((a, b) => b.length - a.length);
  if (best.length > 1) for (const figure of best) figure.classList.add("quoted");
}

function drawMark() {
  const mark = onScreen(current);
  const focused = document.activeElement.getAttribute("aria-label");
  $("#boxes").replaceChildren(...mark.boxes.map((text, box) => boxRow(text, box, mark.ticks?.[box])));
  if (focused) $(`#boxes [aria-label="${CSS.escape(focused)}"]`)?.focus();
  $("#score").textContent = mark.ticks ? outOf(mark) : `– of ${questionOf(mark).points}`;
  $("#score").className = stateOf(current);
  const isChanged = given(current) && draftOf(current);
  $("#changed").hidden = !isChanged;
  if (isChanged) $("#changed b").textContent = outOf(given(current));
  drawProgress();
}

function boxRow(text, box, value) {
  const choice = (key, worth, name) =>
    button(key, () => tick(box, worth), { "aria-pressed": value === worth, "aria-label": `${name}: ${text}` });
  const hasKey = box < HALF_KEYS.length;
  return element(
    "li",
    { className: { 1: "met", 0.5: "half" }[value] ?? "" },
    choice(hasKey ? box + 1 : "✓", 1, "Met"),
    choice(hasKey ? HALF_KEYS[box] : "½", 0.5, "Half met"),
    element("span", { onclick: () => tick(box, 1) }, text),
    element("b", {}, { 1: "✓", 0.5: "½" }[value] ?? ""),
  );
}

function drawProgress() {
  const tabs = [...new Set(pack.answers.map((answer) => answer.question))].map((name) => {
    const { title } = pack.questions[name];
    const answers = sameQuestion({ question: name });
    const left = answers.filter((answer) => !given(answer));
    const label = `${title} · ${answers.length - left.length} of ${answers.length} marked`;
    return button(label, () => show(left[0] ?? answers[0]), { "aria-current": name === current.question });
  });
  $("#questions").replaceChildren(...tabs);

  const ticks = sameQuestion(current).map((answer, place, peers) =>
    button("", () => show(answer), {
      class: stateOf(answer) + (answer.archive === peers[place - 1]?.archive ? "" : " new-archive"),
      title: `${answer.code}: ${given(answer) ? outOf(given(answer)) : stateOf(answer)}`,
      "aria-current": answer === current,
      tabindex: -1,
    }),
  );
  $("#strip").replaceChildren(...ticks);

  const waiting = unsaved().length;
  const allSaved = pack.answers.some(given) ? "✓ All marks saved to a file" : "";
  $("#saved").textContent = waiting ? `${count(waiting, "mark")} not saved to a file` : allSaved;
  $("#saved").className = waiting ? "unsaved" : "";
  $("#finished").hidden = !waiting || !pack.answers.every(given);
  document.title = `${waiting ? "● Unsaved · " : ""}Week 12 · ${pack.marker}`;
  if (!browserKeepsMarks) say("This browser is not keeping your work. Save it before you close the tab.", true);
}
