// A marker's marks: kept in the browser at each key press, and saved to a file for `course merge`.
//
// For each version of an answer the browser keeps `given`, the mark that was last finished with
// Enter, and `draft`, whatever has been ticked or typed since. Only given marks are saved.

const pack = JSON.parse(document.getElementById("pack").textContent);
const prefix = `calaudit/${pack.format}/${pack.course}/${pack.marker}/`;
const kept = new Map();
let browserKeepsMarks = true;

const questionOf = (answer) => pack.questions[answer.question];
const slot = ({ code, question, digest }) => `${prefix}${code}/${question}/${digest}`;
const keptFor = (answer) => kept.get(slot(answer)) ?? {};
const givenMarks = () => [...kept.values()].map((entry) => entry.given).filter(Boolean);
const unsaved = () => [...kept.values()].filter((entry) => entry.given && !entry.saved);

// Ticks for an earlier wording of the rubric are not shown, so the answer can be marked afresh.
const fits = (mark, answer) => JSON.stringify(mark?.boxes) === JSON.stringify(questionOf(answer).boxes);
const given = (answer) => (fits(keptFor(answer).given, answer) ? keptFor(answer).given : null);
const draftOf = (answer) => (fits(keptFor(answer).draft, answer) ? keptFor(answer).draft : null);

function onScreen(answer) {
  const { code, question, digest } = answer;
  const { boxes } = questionOf(answer);
  return draftOf(answer) ?? given(answer) ?? blank({ code, question, digest, boxes });
}

const blank = (mark) => ({ ...mark, ticks: null, comment: "", extra_credit: null });
const content = ({ ticks, comment, extra_credit }) => JSON.stringify([ticks, comment, extra_credit]);

function score(mark) {
  const met = (mark.ticks ?? []).reduce((sum, tick) => sum + tick, 0);
  return Math.round((100 * met * questionOf(mark).points) / mark.boxes.length) / 100;
}

function recall() {
  try {
    for (const name of Object.keys(localStorage)) {
      if (name.startsWith(prefix)) kept.set(name, JSON.parse(localStorage[name]));
    }
  } catch {
    browserKeepsMarks = false;
  }
}

function keep(answer, changes) {
  kept.set(slot(answer), { ...keptFor(answer), ...changes });
  try {
    localStorage[slot(answer)] = JSON.stringify(keptFor(answer));
  } catch {
    browserKeepsMarks = false;
  }
}

function change(answer, changes) {
  const draft = { ...onScreen(answer), ...changes };
  const isChanged = content(draft) !== content(given(answer) ?? blank(draft));
  keep(answer, { draft: isChanged ? draft : null });
}

const putBack = (answer) => keep(answer, { draft: null });

// `merge` takes the latest of one marker's marks. The random id says that a revision is by the
// same person, and its time is always later than that of the mark before, whatever the clock says.
function give(answer) {
  if (!draftOf(answer)) return;
  const before = keptFor(answer).given;
  const browser = before?.browser ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  const time = Math.max(Date.now(), (before?.time ?? 0) + 1);
  const marker = before?.marker ?? pack.marker;
  keep(answer, { given: { ...draftOf(answer), marker, browser, time }, draft: null, saved: false });
}

// The file has the marks from earlier packs too, so the newest file is always enough.
function saveFile() {
  const marks = givenMarks();
  if (!marks.length) return null;
  const text = JSON.stringify({ format: pack.format, course: pack.course, marks }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `week12-marks-${pack.marker}.json`;
  link.click();
  for (const mark of marks) keep(mark, { saved: true });
  return { name: link.download, count: marks.length };
}

// Take in a saved file. It replaces nothing here but the same marker's older marks.
function openFile(text) {
  const file = JSON.parse(text);
  if (file.course !== pack.course || file.format > pack.format) throw new Error("another course");
  const slots = new Set(pack.answers.map(slot));
  let taken = 0;
  for (const { id, replaces = [], ...saved } of file.marks) {
    // Format 1 has ids in place of the browser and the time.
    const mark = { browser: replaces[0] ?? id, time: replaces.length, extra_credit: null, ...saved };
    const here = keptFor(mark).given;
    if (!slots.has(slot(mark)) || (here && (here.browser !== mark.browser || here.time >= mark.time))) continue;
    keep(mark, { given: mark, draft: null, saved: true });
    taken += 1;
  }
  return { taken, of: file.marks.length };
}
