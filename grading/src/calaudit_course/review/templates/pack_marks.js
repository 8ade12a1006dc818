// A marker's marks: kept in the browser at each key press, and saved to a file for `course merge`.

const pack = JSON.parse(document.getElementById("pack").textContent);
const prefix = `calaudit/${pack.format}/${pack.course}/${pack.marker}/`;
const marks = new Map();
let browserKeepsMarks = true;

const questionOf = (answer) => pack.questions[answer.question];

// A mark belongs to one text and one checklist, so a changed answer or rubric starts unmarked.
const slot = (mark) => prefix + JSON.stringify([mark.code, mark.question, mark.digest, mark.boxes]);

function blankMark(answer) {
  const { code, question, digest } = answer;
  const { boxes } = questionOf(answer);
  return { code, question, digest, boxes, ticks: null, comment: "", id: null, replaces: [], given: false };
}

for (const answer of pack.answers) answer.slot = slot(blankMark(answer));

const markOf = (answer) => marks.get(answer.slot) ?? blankMark(answer);
const unsaved = () => [...marks.values()].filter((mark) => mark.given && !mark.saved);

function score(mark) {
  const met = (mark.ticks ?? []).reduce((sum, tick) => sum + tick, 0);
  return Math.round((100 * met * questionOf(mark).points) / mark.boxes.length) / 100;
}

function recall() {
  try {
    for (const name of Object.keys(localStorage)) {
      if (name.startsWith(prefix)) marks.set(name, JSON.parse(localStorage[name]));
    }
  } catch {
    browserKeepsMarks = false;
  }
}

function keep(mark) {
  marks.set(slot(mark), mark);
  try {
    localStorage[slot(mark)] = JSON.stringify(mark);
  } catch {
    browserKeepsMarks = false;
  }
}

// Each saved version of a mark has an id, and names the versions that it replaces. That is how
// `merge` tells a second thought from a second opinion, whatever the clocks and file names say.
function change(answer, changes) {
  const old = markOf(answer);
  const mark = { ...old, ...changes };
  if (JSON.stringify(mark) === JSON.stringify(old)) return;
  if (old.saved) mark.replaces = [...old.replaces, old.id];
  keep({ ...mark, id: crypto.getRandomValues(new Uint32Array(2)).join("-"), saved: false });
}

function saveFile() {
  // Unsaved marks from an earlier pack go too, since this pack may have taken its place.
  const given = [...new Set([...pack.answers.map(markOf), ...unsaved()])].filter((mark) => mark.given);
  if (!given.length) return null;
  const { format, course, marker } = pack;
  const rows = given.map(({ given, saved, ...mark }) => ({ ...mark, marker }));
  const text = JSON.stringify({ format, course, marks: rows }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `week12-marks-${marker}.json`;
  link.click();
  for (const mark of given) keep({ ...mark, saved: true });
  return { name: link.download, count: given.length };
}

// Take in a saved file. It replaces nothing here but the versions that it says it replaces.
function openFile(text) {
  const file = JSON.parse(text);
  if (file.course !== pack.course || file.format !== pack.format) throw new Error("another course");
  const answers = new Map(pack.answers.map((answer) => [answer.slot, answer]));
  const taken = file.marks.filter((mark) => {
    const here = marks.get(slot(mark));
    return answers.has(slot(mark)) && (!here || mark.replaces.includes(here.id));
  });
  for (const mark of taken) keep({ ...mark, given: true, saved: true });
  return { taken: taken.length, of: file.marks.length };
}
