/* Mends to Formgrader's page. It is put on one line, so each statement needs its semicolon. */

/* Formgrader starts its shortcuts only once MathJax has started, which offline it never does. */
window.MathJax ??= { Hub: { Startup: { signal: { Interest: (start) => setTimeout(start, 0, "End") } } } };

/* A number box drops what it cannot read, so that 0/9 becomes 9, and the wheel changes it. A text box keeps what was typed. */
const startBoxes = GradeUI.prototype.initialize;
GradeUI.prototype.initialize = function () {
  this.$el.find(".score, .extra-credit").attr({ type: "text", inputmode: "decimal", autocomplete: "off" });
  startBoxes.call(this);
};

/* Every way of saving a box comes here. Formgrader would save the nearest allowed score. */
const saveScore = GradeUI.prototype.save;
GradeUI.prototype.save = function (event) {
  /* A shortcut saves again even an untouched box, which would Resolve a mark unseen.
     If its real save is under way, that will say when it has finished. */
  if (event.isTrigger) return this.$glyph.is(".glyphicon-refresh") || $(document).trigger("finished_saving");
  const most = this.model.get("max_score");
  const allowed = (box, limit) => {
    box.value = box.value.replace(",", ".");
    return /^(\d+\.?\d*|\.\d+)?$/.test(box.value) && box.value <= limit;
  };
  if (allowed(this.$score[0], most) && allowed(this.$extra_credit[0], Infinity)) return saveScore.call(this);
  $(document).off("finished_saving"); /* Stay on this submission. */
  this.render(); /* Put the saved mark back. */
  alert(`A score is a number from 0 to ${most}, and extra credit is 0 or more. That was not saved.`);
};

/* Full credit is a new mark. Saving its extra credit as 0 tells it apart from Resolve. */
const giveFullCredit = GradeUI.prototype.assignFullCredit;
GradeUI.prototype.assignFullCredit = function () {
  this.model.set("extra_credit", this.model.get("extra_credit") ?? 0);
  giveFullCredit.call(this);
};

$(document).ajaxStop(() => $(".comment[placeholder*=Markdown]").attr("placeholder", "A comment, shown as typed"));
