// What the user types. A formula becomes a tree of OPERATIONS, and is never run as code.
class Complaint extends Error {}
const LONGEST = 500;
const DECIMAL = /^\s*([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?\s*$/i;

// The value of 0.1, 1e6, 1_000_000 or 1/3, with its `fraction` and the `nearest` double; or null.
function readNumber(text) {
  const parts = text.replaceAll("_", "").replaceAll("−", "-").split("/").map((part) => DECIMAL.exec(part));
  if (parts.length > 2 || parts.includes(null)) return null;
  const [[a, b, top], [c, d, bottom] = [1n, 1n, 1]] = parts.map(([all, sign, whole, decimals, exponent = "0"]) => {
    const [digits, shift] = [BigInt(sign + whole + decimals), BigInt(Number(exponent) - decimals.length)];
    return shift < 0n ? [digits, 10n ** -shift, Number(all)] : [digits * 10n ** shift, 1n, Number(all)];
  });
  if (c === 0n) return null;
  const [fraction, nearest] = [[a * d * signOf(c), b * size(c)], top / bottom];
  const isDouble = Number.isSafeInteger(2 * nearest) && BigInt(2 * nearest) * fraction[1] === 2n * fraction[0];
  const isLost = [top, bottom].some((x) => !(Math.abs(x) > 1e-305 && Math.abs(x) < Infinity));
  const range = isDouble ? [nearest, nearest] : isLost ? UNDEFINED : padded(hull([nearest]), nearest > 0);
  return { range, square: [fraction[0] * size(fraction[0]), fraction[1] ** 2n], fraction, nearest };
}

function readQuantity(quantity, text) {
  const isGrouped = quantity.whole && /^\s*[1-9]\d{0,2}(,\d{3})+\s*$/.test(text);
  const number = text.length <= LONGEST && readNumber(isGrouped ? text.replaceAll(",", "") : text);
  if (!number && text.includes(",")) throw new Complaint("Leave out the comma: write 0.05 with a point, and 2132 in one piece.");
  if (!number) throw new Complaint("Write a number such as 0.05, 1e6 or 1/3.");
  const [top, bottom] = number.fraction;
  if (top <= 0n || (quantity.belowOne && top >= bottom) || (quantity.whole && top % bottom !== 0n)) {
    throw new Complaint(`Give ${quantity.allowed}.`);
  }
  const least = quantity.name === "delta" ? LIMITS.smallestDelta : LIMITS.smallest;
  if (number.nearest >= least && number.nearest <= LIMITS.largest) return number;
  throw new Complaint(`This page takes ${least} to ${LIMITS.largest}; stabsym solve takes more.`);
}

const WORDS = new Map([
  ...["m", "lambda", "kappa", "M", "B"].map((name) => [name, name]),
  ["λ", "lambda"], ["κ", "kappa"], ["e", ["exp", ["number", "1"]]], ["pi", ["pi"]], ["π", ["pi"]],
]);
const inverse = (x) => ["^", x, ["number", "-1"]];
const root = (x) => ["^", x, ["number", "1/2"]];
const logarithm = (x, base) => (base ? ["*", ["log", x], inverse(["log", base])] : ["log", x]);
// By name: the most operands, and the tree.
const CALLS = new Map([
  ["sqrt", [1, root]], ["ln", [1, logarithm]], ["log", [2, logarithm]], ["log2", [1, (x) => logarithm(x, ["number", "2"])]],
  ...["exp", "abs", "floor"].map((name) => [name, [1, (x) => [name, x]]]),
  ["ceil", [1, (x) => ["ceiling", x]]],
  ...["min", "max"].map((name) => [name, [Infinity, (...parts) => [name, ...parts]]]),
]);
const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const inAscii = (text) => text.replaceAll("**", "^").replaceAll("−", "-").replace(
  /(⁻?)([⁰¹²³⁴⁵⁶⁷⁸⁹]+)(?!\s*[\^⁰¹²³⁴⁵⁶⁷⁸⁹⁻])/g,
  (_, sign, digits) => `^(${sign && "-"}${[...digits].map((digit) => RAISED.indexOf(digit)).join("")})`,
);

// The syntax of --beta.
function readFormula(text) {
  if (text.length > LONGEST) throw new Complaint(`The formula has ${text.length} characters. The limit is ${LONGEST}.`);
  const tokens = inAscii(text).match(/(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\p{L}[\p{L}\d_]*|\S/gu) ?? [];
  let words = WORDS;
  const took = (token) => tokens[0] === token && tokens.shift();
  const unreadable = () => new Complaint(
    `Cannot read the formula at ${tokens.length ? `“${tokens[0]}”` : "its end"}. Write every product with *, as in 4*M/(lambda*m).`,
  );
  function expect(token) {
    if (!took(token)) throw unreadable();
  }
  function chain(operand, sign, opposite, invert) {
    const parts = [operand()];
    for (let found; (found = took(sign) || took(opposite)); ) parts.push(found === sign ? operand() : invert(operand()));
    return parts.length > 1 ? [sign, ...parts] : parts[0];
  }
  const sum = () => chain(product, "+", "-", negated);
  const product = () => chain(signed, "*", "/", inverse);
  function signed() {
    if (took("+")) return signed();
    if (took("-")) return negated(signed());
    if (took("√")) return root(signed());
    const base = atom();
    if (!took("^")) return base;
    // A whole exponent must be known to be one, for a negative base.
    const exponent = evaluate(signed(), new Map());
    const [top, bottom] = (exponent.square && exactRoot(exponent.square)) || [];
    return ["^", base, bottom ? ["number", `${top}/${bottom}`] : exponent];
  }
  function operands(most) {
    const parts = [(expect("("), sum())];
    while (parts.length < most && took(",")) parts.push(sum());
    expect(")");
    return parts;
  }
  // The index is named after the term, and no inner sum may use it.
  function series() {
    let depth = 0;
    const index = tokens[tokens.findIndex((token) => (depth += (token === "(") - (token === ")")) === 1 && token === ",") + 1];
    if (!/^\p{L}/u.test(index ?? "")) throw new Complaint("Write a sum as sum(TERM, t, FIRST, LAST).");
    const outside = words;
    const shared = [...outside].filter(([, tree]) => tree !== INDEX);
    words = new Map([...shared.filter(([, tree]) => tree !== WORDS.get(index)), [index, INDEX]]);
    const term = (expect("("), sum());
    words = new Map(shared);
    const ends = [(expect(","), expect(index), expect(","), sum()), (expect(","), sum())];
    expect(")");
    words = outside;
    return ["sum", term, ...ends];
  }
  function atom() {
    const [token = ""] = tokens;
    if (token === "(") return operands(1)[0];
    if (words.has(token)) return words.get(tokens.shift());
    if (took("sum")) return series();
    if (CALLS.has(token)) return CALLS.get(tokens.shift())[1](...operands(CALLS.get(token)[0]));
    if (readNumber(token)) return ["number", tokens.shift()];
    if (!/^\p{L}/u.test(token)) throw unreadable();
    throw new Complaint(`“${token}” is not known here. Use m, lambda, kappa, M, B, e, pi and ${[...CALLS.keys(), "sum"].join(", ")}.`);
  }
  const tree = sum();
  if (tokens.length) throw unreadable();
  return tree;
}
