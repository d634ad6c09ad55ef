// A value has a `range` of doubles that holds it, and perhaps its `square`: x·|x| as a fraction of BigInts.
// The range decides nearly everything. The square settles ties, also between roots.
const SLIP = 1e-15; // Of one operation: several units in the last place, since browsers round pow and log loosely.
const MOST_BITS = 20000;
const UNDEFINED = [NaN, NaN];
const INDEX = "the index"; // Of a sum, in its term.

const down = (x) => Math.min(x * (x > 0 ? 1 - SLIP : 1 + SLIP), Number.MAX_VALUE);
const up = (x) => -down(-x);
const hull = (ends) => [down(Math.min(...ends)), up(Math.max(...ends))];

// For a result that may have underflowed.
function padded([low, high], isPositive) {
  return [Math.max(low - 1e-320, isPositive ? 0 : -Infinity), high + 1e-320];
}

const magnitude = ([low, high]) => [Math.max(low, -high, 0), Math.max(-low, high)];
const times = ([a, b], [c, d]) => padded(hull([a * c, a * d, b * c, b * d]), a >= 0 && c >= 0);

// Safari takes a whole power up to 1000 by repeated squaring, which can lose a rounding for each factor.
function powerEnds(x, exponent) {
  const [power, slip] = [Math.pow(x, exponent), Number.isInteger(exponent) ? Math.min(Math.abs(exponent), 1000) * Number.EPSILON : 0];
  const near = Math.max(Math.min(power, Number.MAX_VALUE), -Number.MAX_VALUE);
  return [near * (1 - slip), power * (1 + slip)];
}

function raised(base, [c, d]) {
  const isWhole = c === d && Number.isInteger(c);
  const [a, b] = isWhole && c % 2 === 0 ? magnitude(base) : base.map((end) => end + 0); // Never −0.
  if (!(a >= 0 || (isWhole && (c > 0 || b < 0))) || Number.isNaN(c + d)) return UNDEFINED;
  return padded(hull([a, b].flatMap((x) => [...powerEnds(x, c), ...powerEnds(x, d)])), a >= 0);
}

const size = (n) => (n < 0n ? -n : n);
const signOf = (n) => BigInt((n > 0n) - (n < 0n));
const bits = (n) => n.toString(16).length * 4;
const compare = ([a, b], [c, d]) => signOf(a * d - c * b);

function exactRoot([a, b]) {
  const square = size(a) * b;
  if (square === 0n) return [0n, 1n];
  let root = 1n << BigInt(bits(square) / 2);
  for (let next; (next = (root + square / root) / 2n) < root; ) root = next;
  return root * root === square ? [signOf(a) * root, b] : null;
}

function exactSum([a, b], [c, d]) {
  const cross = exactRoot([a * c, b * d]);
  if (!cross) return null;
  const square = (size(a) * d + size(c) * b) * cross[1] + 2n * cross[0] * b * d;
  return [compare([a, b], [-c, d]) * square, b * d * cross[1]];
}

function exactPower(base, exponent) {
  const [top, bottom] = exactRoot(exponent) ?? [];
  if (!bottom || (2n * top) % bottom !== 0n) return null;
  const isHalf = top % bottom !== 0n;
  const [a, b] = (isHalf ? base[0] >= 0n && exactRoot(base) : base) || [];
  const n = (isHalf ? 2n * top : top) / bottom;
  if (!b || (a === 0n && n <= 0n) || Number(size(n)) * bits(a * b) > MOST_BITS) return null;
  const [above, below] = n < 0n ? [signOf(a) * b, size(a)] : [a, b];
  return [above ** size(n), below ** size(n)];
}

// The square of the nearest whole number on that side.
const exactWhole = (side) => (square) => {
  const [top, bottom] = exactRoot(square) ?? [];
  if (!bottom) return null;
  const whole = top / bottom + (signOf(top % bottom) === side ? side : 0n);
  return [whole * size(whole), 1n];
};

const folded = (step) => (...parts) => parts.reduce((left, right) => left && step(left, right));
const eachEnd = (pick) => (...ranges) => [0, 1].map((end) => pick(...ranges.map((range) => range[end])));
const levelsAt = (m) => (m <= 1 ? 0 : Number.isFinite(m) ? (BigInt(Math.ceil(m)) - 1n).toString(2).length : m);

const OPERATIONS = {
  "+": { range: folded(([a, b], [c, d]) => [down(a + c), up(b + d)]), square: folded(exactSum) },
  "*": { range: folded(times), square: folded(([a, b], [c, d]) => [a * c, b * d]) },
  "^": { range: raised, square: exactPower },
  exp: { range: (range) => padded(hull(range.map(Math.exp)), true) },
  log: { range: (range) => (range[0] > 0 ? hull(range.map(Math.log)) : UNDEFINED), square: ([a, b]) => (a === b ? [0n, 1n] : null) },
  abs: { range: magnitude, square: ([a, b]) => [size(a), b] },
  min: { range: eachEnd(Math.min), square: folded((x, y) => (compare(x, y) < 0n ? x : y)) },
  max: { range: eachEnd(Math.max), square: folded((x, y) => (compare(x, y) > 0n ? x : y)) },
  ceiling: { range: eachEnd(Math.ceil), square: exactWhole(1n) },
  floor: { range: eachEnd(Math.floor), square: exactWhole(-1n) },
  levels: { range: eachEnd(levelsAt) },
  pi: { range: () => hull([Math.PI]) },
  undefined: { range: () => UNDEFINED },
  if: {
    range: ([low, high], yes, no) => (low > 0 ? yes : high < 0 ? no : low <= 0 ? hull([...yes, ...no]) : UNDEFINED),
    square: ([a], yes, no) => (a < 0n ? no : a > 0n || compare(yes, no) === 0n ? yes : null),
  },
};

// A tree's value. If `values` lacks some of its quantities, a smaller tree in those.
function evaluate(tree, values) {
  if (typeof tree === "string") return values.get(tree) ?? tree;
  if (tree.range) return tree;
  const [name, ...operands] = tree;
  if (name === "number") return readNumber(operands[0]);
  const parts = operands.map((operand) => evaluate(operand, values));
  if (name === "sum") return namesIn([name, ...parts]).length ? [name, ...parts] : sumOf(...parts);
  if (!parts.every((part) => part.range)) return [name, ...parts];
  const operation = OPERATIONS[name];
  const isExact = operation.square && parts.every(({ square }) => square && bits(square[0]) + bits(square[1]) < MOST_BITS);
  const square = isExact ? operation.square(...parts.map((part) => part.square)) : null;
  // Only the exact value can tell on which side of a jump it lies.
  const whole = square && ["ceiling", "floor"].includes(name) && Number(exactRoot(square)[0]);
  return { range: Number.isSafeInteger(whole) ? [whole, whole] : operation.range(...parts.map((part) => part.range)), square };
}

const namesIn = (tree) =>
  (tree === INDEX || tree.range || tree[0] === "number" ? [] : typeof tree === "string" ? [tree] : tree.slice(1).flatMap(namesIn));
const negated = (tree) => ["*", ["number", "-1"], tree];
const SIGNS = { "<": [-1], "<=": [-1, 0], "==": [0], "!=": [-1, 1], ">=": [0, 1], ">": [1] };

// Whether a tree compares with 0 as the sign says: true, false, or null where that cannot be told.
function decide([sign, tree], values) {
  const { range: [low, high] = UNDEFINED, square } = evaluate(tree, values);
  if (!square && !(low <= high)) return null;
  const possible = square ? [Number(signOf(square[0]))] : [-1, 0, 1].filter((s) => Math.sign(low) <= s && s <= Math.sign(high));
  const met = possible.filter((s) => SIGNS[sign].includes(s));
  return met.length === possible.length ? true : met.length === 0 ? false : null;
}
