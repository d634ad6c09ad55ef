// Every bound's answer to a question, ranked, and the words for the best.
const BEST_FEW = 3;
const USUAL_DELTA = "0.05";
const ROOM = 1.1; // An ε is advised this many times above the least gap, at which the answer would be extreme.
// How a bound meets the target, from the best to the worst, as in `solve`.
const [LASTING, UP_TO, WINDOW, UNDECIDED, OUT_OF_REACH, INAPPLICABLE] = [1, 2, 3, 4, 5, 6];

const shown = (unknown, x) => (unknown.whole && x < 1e21 ? BigInt(x).toLocaleString("en") : unknown.whole ? String(rounded(x * (1 + SLIP), 1)) : String(x));
const lastText = (unknown, { last }) => (last < 1e15 ? shown(unknown, last) : last.toExponential());
const searched = (unknown) => (unknown.whole ? `up to ${FAR}` : `from ${LIMITS.smallest} to ${LIMITS.largest}`);
const without = (values, ...names) => [...values].filter(([name]) => ![...names, "ln δ"].includes(name));

// The least gap in sight, where the conditions hold. A δ above the usual one is of no use.
function nearestMiss(gap, conditions, unknown, lowest) {
  const [from, to] = unknown.whole ? [0, 60] : unknown.belowOne ? [-24, 0] : [-24, 60];
  const places = Array.from({ length: to - from + 1 }, (_, k) => Math.min(10 ** ((from + k) / 2), unknown.belowOne ? Number(USUAL_DELTA) : FAR));
  const sights = places.map((x) => (unknown.whole ? Math.max(Math.ceil(x), lowest) : x)).map((place) => {
    const values = over(unknown, place, place);
    return { place, least: allHold(conditions, values) ? evaluate(gap, values).range[1] : NaN };
  });
  return sights.reduce((a, b) => (b.least <= a.least ? b : a), { least: Infinity });
}

const rankOf = ({ value, last, checkedFrom }) =>
  (checkedFrom ? { outcome: UP_TO, score: -value } : { outcome: last ? WINDOW : LASTING, score: value });
const byRank = (a, b) => a.outcome - b.outcome || a.score - b.score || b.last - a.last || 0;

// One bound's answer, with its `outcome` and a `score` that is lower for the better.
// A refusal names the quantities that it is `about`.
function answerOf(entry, unknown, values) {
  const refusal = (reason, about = []) => ({ entry, outcome: INAPPLICABLE, reason, about });
  const breach = ([[, tree], words]) => refusal(words, [...namesIn(tree), "beta"]);
  const lacking = entry.fields.filter(({ name }) => name !== unknown.name && name !== "beta" && !values.has(name));
  if (lacking.length) return refusal(`Choose it under Bound, to give ${lacking.map(({ letter }) => letter).join(" and ")}.`);
  if (values.get("m")?.nearest < entry.bound.leastM) return refusal(`${entry.bound.name} needs m ≥ ${entry.bound.leastM}.`, ["m"]);
  const conditions = entry.conditions.map(([[sign, tree]]) => [sign, evaluate(tree, values)]);
  const broken = conditions.findIndex((condition) => condition[1].range && !decide(condition, values));
  if (broken >= 0) return breach(entry.conditions[broken]);
  const gap = evaluate(entry.gap, values);
  const target = [["<=", evaluate(["+", gap, negated("epsilon")], values)], ...conditions];
  const found = unknown.name === "epsilon" ? leastGap(gap, unknown) : search(entry, gap, target, unknown);
  const answer = { entry, gap, conditions, ...found };
  if (found.value !== undefined) {
    const all = new Map([...values, ...(found.text ? [] : at(unknown, found.value))]);
    const unmet = entry.attainability.find(([condition]) => decide(condition, all) === false);
    if (unmet) return breach(unmet);
    const lossBound = evaluate(entry.lossBound, all);
    const lossAtZero = entry.lossAtZero && evaluate(entry.lossAtZero, all);
    const reaches = (limit) => Boolean(limit?.range) && !decide(["<", ["+", "epsilon", negated(limit)]], all);
    const isVacuous = reaches(lossBound) || reaches(lossAtZero);
    return { ...answer, text: found.text ?? shown(unknown, found.value), lossBound, lossAtZero, isVacuous, ...rankOf(found) };
  }
  const miss = unknown.name === "epsilon" ? { least: Infinity } : nearestMiss(gap, conditions, unknown, entry.bound.leastM);
  const needs = entry.conditions.filter((_, place) => !conditions[place][1].range).map(([, words]) => words);
  if (miss.least === Infinity && needs.length && !found.isUndecided) return refusal(needs.join(" "), ["beta"]);
  if (miss.least === Infinity || !(miss.least > values.get("epsilon").nearest)) {
    return { ...answer, outcome: UNDECIDED, isUndecided: true, reason: "This page cannot settle it. Check the formulas, or use stabsym solve." };
  }
  const where = unknown.belowOne ? "At no δ below 1" : `At no ${unknown.letter} ${searched(unknown)}`;
  const reason = found.isUndecided ? `This page finds no ${unknown.letter}, though stabsym solve may.` : `${where} does the gap get down to ε.`;
  return { ...answer, ...miss, outcome: OUT_OF_REACH, score: miss.least, reason };
}

// A larger ε, if the question then has an answer that is not vacuous.
function largerTarget({ unknown, values }, best) {
  const isDelta = unknown.name === "delta";
  const larger = String(rounded(best.least * (isDelta ? 1 + 1e-12 : ROOM), 1, 3));
  const followed = answerOf(best.entry, unknown, valuesOf([...without(values, "epsilon"), ["epsilon", readNumber(larger)]]));
  return followed.text && !followed.isVacuous ? `${isDelta ? `For δ = ${best.place}, raise` : "Raise"} ε to ${larger}.` : "";
}

function sizeFor({ contenders, values }, changes, target) {
  const changed = valuesOf([...without(values, "m"), ...changes.map(([name, text]) => [name, readNumber(text)])]);
  const [best] = contenders.map((entry) => answerOf(entry, common("m"), changed)).sort(byRank);
  if (best.outcome !== LASTING) return `This page finds no sample size from which ${target} is reached. Make the learner more stable.`;
  return `Reaching ${target} takes m = ${best.text}, by ${best.entry.bound.name}.`;
}

// A change to the question after which the answer says something.
function cure(question, best) {
  const { unknown, values, setting } = question;
  if (best.isVacuous) {
    const [most, atZero] = [best.lossBound, best.lossAtZero].map((each) => each?.range?.[each.square ? 1 : 0] ?? Infinity);
    const limit = Math.min(most, atZero);
    const about = Number(limit.toPrecision(DIGITS));
    const name = best.entry.errorRate ? "1" : atZero < most ? `${about}, the most that predicting 0 loses` : `the loss bound M${setting.derived ? ` ≈ ${about}` : ""}`;
    const chance = unknown.name === "delta" ? ", or δ reaches 1" : "";
    const warning = `This is vacuous: a gap says nothing once it reaches ${name}${chance}.`;
    if (unknown.name !== "epsilon") return `${warning} Ask for an ε below ${rounded(limit, -1, 4)}.`;
    const tenth = String(rounded(up(limit / 10), -1, 2));
    return `${warning} ${sizeFor(question, [["epsilon", tenth]], `ε = ${tenth}`)}`;
  }
  if (best.outcome !== OUT_OF_REACH) return "";
  const larger = largerTarget(question, best);
  const place = String(rounded(best.place, -1, 1));
  const other = unknown.name === "delta" ? sizeFor(question, [["delta", USUAL_DELTA]], `δ = ${USUAL_DELTA}`)
    : values.has("m") ? sizeFor(question, [[unknown.name, place]], `this ε, even at ${unknown.letter} = ${place},`)
    : setting.alpha ? `${larger ? "Or raise" : "Raise"} α.` : "";
  return `${larger} ${other}`.trim() || "Make the learner more stable.";
}

// A reader expects any gap to vanish as m grows.
function levelsOff({ setting, unknown }, { gap }) {
  if (!setting.alpha || !unknown.whole || !gap) return "";
  const [[, midway], [far]] = [Math.sqrt(FAR), FAR].map((x) => evaluate(gap, over(unknown, x, x)).range);
  if (!(far > midway / 2)) return "";
  return `At fixed α, λ = α/m falls as m grows, and this gap does not vanish: at m = ${FAR} it is still ${rounded(far, -1, 4)} or more.`;
}

function guarantee({ choice, unknown }, best) {
  if (!best.text) return best.reason;
  const said = (name) => (name === unknown.name ? best.text : typedFor(choice, common(name)).trim());
  const isLikely = best.entry.fields.includes(common("delta"));
  const opening = isLikely ? `With probability at least 1 − ${said("delta")},` : "It guarantees that";
  return `${opening} ${DATA.sentences[best.entry.measures]} ≤ ${said("epsilon")}${spanOf(unknown, best, PLAIN)}.`;
}

const valueText = (unknown, answer) => (answer.text ? `${unknown.letter} ${answer.isCapped ? "<" : answer.exact ? "=" : "≈"} ${answer.text}` : "none");

function headline({ unknown, contenders }, best, unsettled) {
  if (best.outcome === INAPPLICABLE) return "No answer yet";
  const { bound, flag } = best.entry;
  const field = unsettled.length ? `${unsettled.length} of ${contenders.length} bounds not settled` : `the best of ${contenders.length} bounds`;
  const source = [bound.name, flag, contenders.length > 1 && field];
  const caveat = `${best.last ? `, up to ${lastText(unknown, best)}` : best.checkedFrom ? " or less" : ""}${best.isVacuous ? ", vacuous" : ""}`;
  const failure = unsettled.length ? "could be certified" : `${unknown.belowOne ? "below 1" : searched(unknown)} reaches the target`;
  return `${best.text ? valueText(unknown, best) + caveat : `No ${unknown.letter} ${failure}`} (${source.filter(Boolean).join(", ")})`;
}

function facts({ setting }, { entry, lossBound }, values) {
  const limit = (lossBound ?? evaluate(entry.lossBound, values)).range;
  return [
    ["Bound", [entry.bound.name, entry.bound.title].filter(Boolean).join(": ")],
    ["Source", entry.bound.source],
    ["Applies", DATA.sentences[entry.applies]],
    ["Trust", [`${entry.trust}: ${DATA.sentences[entry.restsOn]}.`, ...entry.caveats.map((place) => DATA.sentences[place])].join(" ")],
    ["M", setting.derived && !entry.errorRate && limit && `about ${Number(limit[1].toPrecision(DIGITS))}, which this learner's loss never exceeds${setting.alpha ? " at this m" : ""}`],
  ].filter(([, words]) => words);
}

function solve(question) {
  const { entries, contenders, chosen, unknown, values, learner } = question;
  const answers = entries.filter(({ fields }) => fields.includes(unknown)).map((entry) => answerOf(entry, unknown, values));
  const best = answers.filter(({ entry }) => contenders.includes(entry)).sort(byRank)[0];
  const isApart = ({ entry }) => entry.measures !== best.entry.measures;
  answers.sort((a, b) => (b === best) - (a === best) || isApart(a) - isApart(b) || byRank(a, b));
  answers.forEach((answer, place) => {
    answer.isApart = isApart(answer);
    answer.isListed = place < BEST_FEW || (answer.entry.bound.alwaysListed && !(answer.isApart && answer.entry.checked));
  });
  const rivals = chosen ? [] : answers.filter((each) => each.text && !each.entry.competes && !each.isApart && byRank(each, best) < 0);
  const unsettled = answers.filter((each) => contenders.includes(each.entry) && each.isUndecided);
  const sentences = [
    guarantee(question, best),
    best.text && DATA.sentences[best.entry.note],
    levelsOff(question, best),
    cure(question, best),
    best.text && unsettled.length && `This page cannot settle ${unsettled.map(({ entry }) => entry.bound.name).join(", ")}, so stabsym solve may do better.`,
    rivals.length && `${rivals.map(({ entry }) => entry.bound.name).join(", ")} would do better, but a bound that is cited or unchecked, or has assumptions of its own, answers only when chosen.`,
    ...learner.notes.map(([when, words]) => best.text && decide(when, values) !== false && words),
  ];
  return { answers, best, headline: headline(question, best, unsettled), words: sentences.filter(Boolean).join(" "), facts: facts(question, best, values) };
}
