/* Mends to Formgrader's page. It is put on one line, so each statement needs its semicolon. */

/* Formgrader starts its shortcuts only once MathJax has started, which offline it never does. */
window.MathJax ??= { Hub: { Startup: { signal: { Interest: (start) => setTimeout(start, 0, "End") } } } };

/* Every way of saving a box comes here. Formgrader would save the nearest allowed score. */
const saveScore = GradeUI.prototype.save;
GradeUI.prototype.save = function (event) {
  /* A shortcut saves again even an untouched box, which would Resolve a mark unseen.
     If its real save is under way, that will say when it has finished. */
  if (event.isTrigger) return this.$glyph.is(".glyphicon-refresh") || $(document).trigger("finished_saving");
  const most = this.model.get("max_score");
  const allowed = (box, limit) => !box.validity.badInput && box.value >= 0 && box.value <= limit;
  if (allowed(this.$score[0], most) && allowed(this.$extra_credit[0], Infinity)) return saveScore.call(this);
  $(document).off("finished_saving"); /* Stay on this submission. */
  this.render(); /* Put the saved mark back. */
  alert(`A score is a number from 0 to ${most}, and extra credit is 0 or more. That was not saved.`);
};

/* The browser would drop the comma from 2,5 and leave 25. */
addEventListener("beforeinput", (event) => {
  if (event.target.type !== "number" || !event.data?.includes(",")) return;
  event.preventDefault();
  document.execCommand("insertText", false, event.data.replaceAll(",", "."));
});

/* The wheel changes a number box only while the box has the focus. */
addEventListener("wheel", (event) => event.target.type === "number" && event.target.blur(), { passive: true });

$(document).ajaxStop(() => $(".comment[placeholder*=Markdown]").attr("placeholder", "A comment, shown as typed"));
