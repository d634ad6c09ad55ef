"""The four languages of exported functions: their few statements, and SymPy's printers set up for doubles."""

import keyword
import math
import re
import textwrap
from dataclasses import dataclass

import sympy as sp
from sympy.printing.c import C99CodePrinter
from sympy.printing.jscode import JavascriptCodePrinter
from sympy.printing.pycode import PythonCodePrinter
from sympy.printing.rcode import RCodePrinter, reserved_words

from stabsym.core.errors import InputError
from stabsym.core.notation import LETTERS
from stabsym.core.rewriting import HeldExponent, less_one
from stabsym.output.code.roundoff import Bounded
from stabsym.proof.digests import digest
from stabsym.solving.closed.forms import Auxiliary
from stabsym.solving.closed.monotone import levels, with_levels
from stabsym.theory.quantities import lam

_expm1, _log1p = sp.Function("exp_less_one"), sp.Function("log_one_plus")


@dataclass(frozen=True, kw_only=True)
class Language:
    """A language's statements, as format strings. The defaults are what C and JavaScript share."""

    function: str
    let: str
    infinity: str
    invalid: str
    comment: str = "//"
    argument: str = "{}"
    assign: str = "{} = {};"
    when: str = "if ({}) {{"
    loop: str = "while ({}) {{"
    end: str = "}"
    give: str = "return {};"
    both: str = " && "
    negated: str = "!({})"
    truth: str = "{}"
    """Makes a comparison with NaN false."""
    catch: str = ""
    """For a language that raises an error where the others give NaN or infinity."""
    prefix: str = ""
    """Before the names of sqrt, ceil and floor."""
    ceiling: str = "ceil"
    preamble: str = ""

    def block(self, head: str, *body: str) -> str:
        return "\n".join(filter(None, [head, textwrap.indent("\n".join(body), "    "), self.end]))

    def define(self, name: str, arguments: list[str], *body: str) -> str:
        return self.block(self.function.format(name, ", ".join(map(self.argument.format, arguments))), *body)

    def attempt(self, steps: list[str], consequence: str) -> list[str]:
        return [self.block("try:", *steps), self.block(self.catch, consequence)] if self.catch else steps

    def unless(self, conditions: list[str], consequence: str) -> str:
        """Write "unless all conditions hold". NaN fails every comparison, so it takes the consequence too."""
        return self.block(self.when.format(self.negated.format(self.both.join(conditions))), consequence)


LANGUAGES = {
    "python": Language(
        function="def {}({}):",
        let="{} = {}",
        infinity="math.inf",
        invalid='raise ValueError("An argument is out of range.")',
        comment="#",
        assign="{} = {}",
        when="if {}:",
        loop="while {}:",
        end="",
        give="return {}",
        both=" and ",
        negated="not ({})",
        catch="except (ArithmeticError, ValueError):",
        prefix="math.",
        preamble="import math\n\n",
    ),
    "c": Language(
        function="double {}({}) {{",
        let="double {} = {};",
        infinity="INFINITY",
        invalid="return NAN;",
        argument="double {}",
        preamble="#include <math.h>\n",
    ),
    "js": Language(
        function="function {}({}) {{",
        let="let {} = {};",
        infinity="Infinity",
        invalid="return NaN;",
        prefix="Math.",
    ),
    "r": Language(
        function="{} <- function({}) {{",
        let="{} <- {}",
        infinity="Inf",
        invalid="return(NaN)",
        comment="#",
        assign="{} <- {}",
        give="return({})",
        negated="!isTRUE({})",
        truth="isTRUE({})",
        ceiling="ceiling",
    ),
}


def _functions(prefix: str = "") -> dict[str, dict[str, str]]:
    return {"user_functions": {"exp_less_one": f"{prefix}expm1", "log_one_plus": f"{prefix}log1p"}}


_PRINTERS = {
    "python": PythonCodePrinter(_functions("math.")),
    # M_SQRT2 and its kin are not standard C.
    "c": C99CodePrinter({"math_macros": {}, **_functions()}),
    "js": JavascriptCodePrinter(_functions("Math.")),
    "r": RCodePrinter(_functions()),
}
_OURS = re.compile(r"low|high|middle|peak|levels|holds|answer|(q|part|stabsym)_.*")
"""The names that an exported function gives."""
HELPER = "stabsym_sum_"


def identifier(symbol: sp.Symbol, language: str) -> str:
    """Return the symbol's name, after q_ if the language or our own code may have taken it."""
    name = str(symbol.name)
    if symbol in (lam, levels):
        return "lam" if symbol == lam else name
    if isinstance(symbol, Auxiliary):
        return f"part_{name}"
    if language == "python":
        free = (
            not keyword.iskeyword(name) and name not in ("math", "min", "max", "abs") and "Error" not in name
        )
    elif language == "r":
        free = name not in reserved_words
    else:  # Arguments go by position there, and a header or a host may define any word.
        free = len(name) == 1 or name in LETTERS
    return name if free and not (name.startswith("_") or _OURS.fullmatch(name)) else f"q_{name}"


def helper_name(bounded: Bounded) -> str:
    """Name the function that bounds a sum, by all that its code depends on."""
    total, side = bounded.args
    start = total.first if total.first.is_Integer else total.first.is_positive
    signs = [bool(each.is_positive) for each in total.parameters]
    return f"{HELPER}{'above' if side > 0 else 'below'}_{digest(total.args[0], start, signs)[:6]}"


def code(expression: sp.Basic, language: str) -> str:
    """Print an expression on one line. The caller defines `levels`, which is ⌈log₂ m⌉."""
    plain = with_levels(expression)
    # Constants become literals of full precision, since not every language has e or a wide integer.
    long = {number for number in plain.atoms(sp.Rational) if max(abs(number.p), number.q) >= 2**31}
    held = {part for part in sp.preorder_traversal(plain) if part.is_number and part.has(HeldExponent)}
    doubles = {number: float(number.n(30)) for number in long | held | plain.atoms(sp.NumberSymbol)}
    if not all(map(math.isfinite, doubles.values())):
        raise InputError("This formula holds a number that is too large for a double. Use stabsym solve.")
    words = {number: f"({double!r})" for number, double in doubles.items()}
    words |= {symbol: identifier(symbol, language) for symbol in plain.free_symbols}
    for bounded in plain.atoms(Bounded):
        given = ", ".join(code(each, language) for each in bounded.args[0].args[1:])
        words[bounded] = f"{helper_name(bounded)}({given})"
    symbols = {
        part: sp.Symbol(word, real=True, positive=part.is_positive or None) for part, word in words.items()
    }
    return " ".join(str(_PRINTERS[language].doprint(_renamed(plain, symbols))).split())


def _renamed(part: sp.Basic, symbols: dict[sp.Basic, sp.Symbol]) -> sp.Basic:
    """Put in the symbols, and the forms of log(1 + y) and exp(y) − 1 that stay accurate for a small y."""
    if part in symbols or not part.args:
        return symbols.get(part, part)
    if isinstance(part, sp.log) and part.args[0].is_Add and 1 in part.args[0].args:
        return _log1p(_renamed(part.args[0] - 1, symbols))
    if part.is_Add and (split := less_one(part)):
        return _renamed(split[0], symbols) * _expm1(_renamed(split[1], symbols))
    if part.is_Pow and not part.exp.is_number and part.base.is_Add and 1 in part.base.args:
        return sp.exp(_renamed(part.exp * sp.log(part.base), symbols))
    parts = [_renamed(each, symbols) for each in part.args]
    return (
        part.func(*parts, evaluate=False) if isinstance(part, sp.Rel | sp.Min | sp.Max) else part.func(*parts)
    )
