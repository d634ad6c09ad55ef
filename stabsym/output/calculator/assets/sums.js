// The range of a sum over whole numbers, in blocks. A term is a tree whose only name is INDEX.
const [TOLERANCE, FAR_TOLERANCE] = [1e-7, 1e-3]; // Of a sum's range, relative to it: up to 2^53 terms, and past that.
const MOST_BLOCKS = 512; // In a stretch over which the index doubles.
const MOST_REMEMBERED = 2000; // Sums.
const [NOUGHT, UNIT] = [[0, 0], [1, 1]];
const plus = OPERATIONS["+"].range;
const productOf = OPERATIONS["*"].range;
const remembered = new Map();

// The ranges of g(u) and its two derivatives, from those of g and of u.
const chained = ([g, slope, bend], [, du, ddu]) => [g, times(slope, du), plus(times(slope, ddu), productOf(bend, du, du))];
const multiplied = ([u, du, ddu], [v, dv, ddv]) =>
  [times(u, v), plus(times(du, v), times(u, dv)), plus(times(ddu, v), productOf([2, 2], du, dv), times(u, ddv))];
const lessOne = ([low, high]) => (low === high && Number.isSafeInteger(low) ? [low - 1, low - 1] : plus([low, high], [-1, -1]));

const rangeOf = (term, index) =>
  (term === INDEX ? index : term.range ?? OPERATIONS[term[0]].range(...term.slice(1).map((each) => rangeOf(each, index))));

// The ranges of a term and its two derivatives. Where it may jump or bend, those two are undefined.
function derivatives(term, index) {
  if (term === INDEX) return [index, UNIT, NOUGHT];
  if (term.range) return [term.range, NOUGHT, NOUGHT];
  const [name, ...operands] = term;
  if (name === "^" && !operands[1].range) return derivatives(["exp", ["*", operands[1], ["log", operands[0]]]], index);
  const parts = operands.map((each) => derivatives(each, index));
  const value = OPERATIONS[name].range(...parts.map(([range]) => range));
  const [[u], [q] = []] = parts;
  if (name === "+") return [0, 1, 2].map((order) => plus(...parts.map((part) => part[order])));
  if (name === "*") return parts.reduce(multiplied);
  if (name === "exp") return chained([value, value, value], parts[0]);
  if (name === "log") return chained([value, raised(u, [-1, -1]), times([-1, -1], raised(u, [-2, -2]))], parts[0]);
  if (name === "^") {
    const lower = lessOne(q);
    return chained([value, times(q, raised(u, lower)), productOf(q, lower, raised(u, lessOne(lower)))], parts[0]);
  }
  const live = ["min", "max"].includes(name) ? parts.filter(([[low, high]]) => low <= value[1] && high >= value[0]) : [];
  return live.length === 1 ? live[0] : [value, UNDEFINED, UNDEFINED];
}

// The terms from `from` up to, but not including, `to`: by Taylor's theorem about their centre.
function block(term, from, to) {
  if (to - from === 1) return { from, to, terms: rangeOf(term, [from, from]), sum: rangeOf(term, [from, from]) };
  const count = hull([to - from]);
  const [terms, , bend] = derivatives(term, [from, Number.isSafeInteger(to) ? to - 1 : to]);
  const plain = times(count, terms);
  const middle = rangeOf(term, plus(hull([from / 2]), hull([(to - 1) / 2])));
  const [low, high] = times(count, plus(middle, productOf(hull([1 / 24]), plus(times(count, count), [-1, -1]), bend)));
  return { from, to, terms, sum: low <= high ? [Math.max(low, plain[0]), Math.min(high, plain[1])] : plain };
}

// Blocks are halved for as long as that helps. `before` is the size of the sum so far.
function stretch(term, from, to, before) {
  const widthOf = ({ sum: [low, high] }) => (high - low >= 0 ? high - low : Infinity);
  let blocks = [block(term, from, to)];
  for (let previous = Infinity; blocks.length < MOST_BLOCKS; ) {
    const width = blocks.reduce((total, each) => total + widthOf(each), 0);
    const allowed = (to < 2 ** 53 ? TOLERANCE : FAR_TOLERANCE) * blocks.reduce((total, { sum }) => total + (magnitude(sum)[0] || 0), before);
    if (width <= allowed || (width > 0.9 * previous && width < Infinity)) break;
    const finer = blocks.flatMap((each) => {
      const middle = Math.floor(each.from / 2 + each.to / 2);
      const isLoose = widthOf(each) >= Math.max(allowed, width / 4) / blocks.length && each.from < middle && middle < each.to;
      return isLoose ? [block(term, each.from, middle), block(term, middle, each.to)] : [each];
    });
    if (finer.length === blocks.length) break;
    [blocks, previous] = [finer, width];
  }
  return plus(...blocks.map(({ sum }) => sum));
}

// The sum from `from` up to `to`. Its stretches double and then halve, so that a search meets the same ones often.
function sumOfAll(term, from, to) {
  const key = JSON.stringify([from, term], (_, part) => part?.range?.map(String) ?? part);
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  const known = remembered.get(key) ?? remembered.set(key, new Map()).get(key);
  let total = NOUGHT;
  for (let start = from, step = 1, isRising = true; start < to; step *= isRising ? 2 : 1 / 2) {
    isRising &&= start + step <= to;
    const stop = isRising || (step > 1 && start + step / 2 > start) ? start + step : to;
    if (stop > to || stop === start) continue;
    if (!known.has(stop) || known.get(stop).start !== start) known.set(stop, { start, sum: stretch(term, start, stop, magnitude(total)[0] || 0) });
    [total, start] = [plus(total, known.get(stop).sum), stop];
  }
  return total;
}

// The sum of any selection of those terms.
function sumOfSome(term, from, to) {
  let total = NOUGHT;
  for (let start = from, stop; start < to; start = stop) {
    stop = Math.min(start + Math.max(1, Math.floor(Math.abs(start) / 2)), to);
    const { terms, sum } = block(term, start, stop);
    total = plus(total, hull([0, ...(terms[0] >= 0 ? sum : times(hull([stop - start]), terms))]));
  }
  return total;
}

function sumOf(term, first, last) {
  const [[earliest, start], ends] = [["ceiling", first], ["floor", last]].map((end) => evaluate(end, new Map()).range);
  const [stop, latest] = ends.map((x, end) => (Number.isSafeInteger(x) ? x + 1 : hull([x])[end]));
  if (!Number.isFinite(latest - earliest)) return { range: UNDEFINED };
  if (start >= stop) return { range: sumOfSome(term, earliest, latest) };
  return { range: plus(sumOfSome(term, earliest, start), sumOfAll(term, start, stop), sumOfSome(term, stop, latest)) };
}
