// The form and the results. Whatever a user wrote reaches the document as text.
const byId = (id) => document.getElementById(id);
const SMALLEST_SCALE = 0.75;
// Without a mathematics font, some browsers cannot stretch a bracket or a root sign.
const CAN_TYPESET = byId("probe").querySelector("mo").getBoundingClientRect().height > 60;
let question;
let showsAll = false;

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function fill(id, options, value, isHidden = false) {
  const key = JSON.stringify(options);
  if (byId(id).dataset.options !== key) byId(id).replaceChildren(...options.map(([each, text]) => new Option(text, each)));
  byId(id).dataset.options = key;
  byId(id).value = value;
  byId(id).parentElement.hidden = isHidden;
}

function newField(quantity) {
  const field = Object.assign(document.createElement("div"), { className: quantity.name === "beta" ? "field wide" : "field" });
  const label = Object.assign(add(field, "label", ""), { htmlFor: `given-${quantity.name}` });
  add(label, "b", "", quantity.letter);
  add(label, "span", "hint", ` ${quantity.meaning}${quantity.name === "beta" ? ", as a formula such as log(m)/m" : ""}`);
  const input = Object.assign(add(field, "input", ""), { id: label.htmlFor, spellcheck: false, autocapitalize: "off" });
  input.dataset.quantity = quantity.name;
  input.setAttribute("aria-describedby", (add(field, "p", "error").id = `error-${quantity.name}`));
  return field;
}

function showForm({ choice, learner, setting, entries, chosen, unknowns, unknown, fields, errors }) {
  const lacks = (key) => learner.settings.every((each) => each[key] === setting[key]);
  const bounds = entries.map(({ bound, label }) => [bound.name, label]);
  fill("learner", DATA.learners.map(({ name }, place) => [place, name]), DATA.learners.indexOf(learner));
  fill("bound", [...(learner.kind === "none" ? [] : [["", "the best"]]), ...bounds], chosen?.bound.name ?? "");
  fill("unknown", unknowns.map(({ name, letter, meaning }) => [name, `${letter}, ${meaning}`]), unknown?.name, !unknown);
  fill("derived", [[false, "M is given"], [true, "M is derived"]], setting.derived, lacks("derived"));
  fill("alpha", [[false, "λ"], [true, "α = mλ"]], setting.alpha, lacks("alpha"));
  byId("description").textContent = learner.title;
  // A field that stays is left in place, so that it keeps the caret.
  const wanted = fields.map((quantity) => (quantity.field ??= newField(quantity)));
  for (const field of [...byId("fields").children]) if (!wanted.includes(field)) field.remove();
  fields.forEach((quantity, place) => {
    const [there, input] = [byId("fields").children[place], quantity.field.querySelector("input")];
    if (there !== quantity.field) byId("fields").insertBefore(quantity.field, there ?? null);
    if (input.value !== typedFor(choice, quantity)) input.value = typedFor(choice, quantity);
    input.setAttribute("aria-invalid", errors.has(quantity));
    quantity.field.querySelector(".error").textContent = errors.get(quantity) ?? "";
  });
}

// Typeset if it fits, a little smaller if need be. Otherwise as text, which wraps.
function showFormula(parent, [words, place]) {
  const line = add(parent, "div", "", words && `${words} `);
  if (CAN_TYPESET) {
    const holder = add(line, "span", "typeset");
    holder.append(byId(`formula-${place}`).content.cloneNode(true));
    const room = () => line.clientWidth / holder.getBoundingClientRect().width;
    if (room() < 1) holder.style.fontSize = `${Math.max(0.97 * room(), SMALLEST_SCALE)}em`;
    if (room() >= 1) return;
    holder.remove();
  }
  add(line, "span", "plain", DATA.formulas[place].replace(/[·/]/g, "$&\u200b"));
}

function showBound(answer, best) {
  const { entry, entry: { bound } } = answer;
  const item = add(byId("bounds"), "li", "");
  item.dataset.bound = bound.name;
  const head = add(item, "div", "head");
  draw(draw(head, "svg", { width: 34, height: 10, "aria-hidden": true }), "line", { x1: 0, x2: 34, y1: 5, y2: 5, ...stroke(bound) });
  add(head, "b", "", bound.name);
  add(head, "span", `trust ${entry.trust}`, entry.trust);
  add(head, "span", "value", valueText(question.unknown, answer));
  const apart = answer.isApart ? ` It bounds ${DATA.sentences[answer.entry.measures]}, so it is not ranked with the others.` : "";
  add(item, "p", "hint", `${[bound.title, bound.source].filter(Boolean).join("; ")}.${apart}`);
  const remarks = [answer.last && `Only up to ${lastText(question.unknown, answer)}.`, answer.checkedFrom && "This is the largest value.",
    answer.isVacuous && !best.isVacuous && "This is vacuous.", answer.reason];
  add(item, "p", "error", remarks.filter(Boolean).join(" "));
  const inverse = entry.unknowns[question.unknown.name]?.lines;
  const formula = add(item, "div", "formula");
  for (const line of inverse?.length ? inverse : entry.lines) showFormula(formula, line);
}

function showAnswers({ answers, best, headline, words, facts }) {
  [byId("answer").textContent, byId("guarantee").textContent] = [headline, words];
  byId("details").hidden = best.outcome === INAPPLICABLE;
  if (byId("details").hidden) return;
  for (const id of ["facts", "bounds", "assumptions"]) byId(id).replaceChildren();
  for (const fact of facts) ["dt", "dd"].forEach((tag, place) => add(byId("facts"), tag, "", fact[place]));
  const listed = answers.filter(({ isListed }) => isListed || showsAll);
  for (const answer of listed) showBound(answer, best);
  const rest = answers.filter(({ isListed }) => !isListed).length;
  Object.assign(byId("more"), { hidden: !rest, ariaExpanded: showsAll, textContent: showsAll ? "Show fewer" : `Show ${rest} more` });
  for (const place of best.entry.assumptions) add(byId("assumptions"), "li", "", DATA.sentences[place]);
  const isDrawn = ![UNDECIDED, INAPPLICABLE].includes(best.outcome);
  byId("plot").toggleAttribute("hidden", !isDrawn);
  if (isDrawn) plot(byId("plot"), question, listed.filter(({ gap, isApart }) => gap && !isApart), best);
}

function show(next) {
  question = next;
  [byId("answer").textContent, byId("guarantee").textContent, byId("details").hidden] = ["No answer yet", question.problem, true];
  showForm(question);
  if (!question.problem) showAnswers(solve(question));
}

byId("form").addEventListener("input", ({ target }) => {
  const learner = DATA.learners[byId("learner").value];
  const choice = {
    learner, bound: byId("bound").value, unknown: byId("unknown").value, alpha: byId("alpha").value === "true",
    derived: target.id === "learner" ? learner.settings[0].derived : byId("derived").value === "true",
    typed: question.choice.typed,
  };
  if (target.dataset.quantity) choice.typed.set(target.dataset.quantity, target.value);
  show(pose(choice));
  history.replaceState(null, "", addressOf(question));
});
byId("form").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => {
  showsAll = !showsAll;
  show(question);
});
addEventListener("hashchange", () => show(poseAddress(location.hash)));
addEventListener("resize", () => show(question));
show(poseAddress(location.hash));
