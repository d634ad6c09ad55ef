"""The gaps, typed again from the literature in mpmath. Independent of the product on purpose."""

from fractions import Fraction

import mpmath

mp = mpmath.mp.clone()
mp.dps = 700
TIE = mp.mpf(10) ** -650


def number(value):
    if isinstance(value, mp.mpf):
        return value
    exact = value if isinstance(value, Fraction) else Fraction(str(value))
    return mp.mpf(exact.numerator) / exact.denominator


def least_loss_bound(B, kappa, lam):
    B, kappa, lam = map(number, (B, kappa, lam))
    return B**2 * (1 + (kappa / (2 * mp.sqrt(lam)) if lam <= kappa**2 else kappa**2 / (kappa**2 + lam))) ** 2


def sharper(name, m, delta, M, t, sigma, gamma, at_zero=None, B=None):
    """For a regularised learner, with t = κ²/λ. `at_zero` bounds the zero function's loss."""

    def spread_and_stretch(chance):
        L = mp.log(1 / chance)
        return M * mp.sqrt(L / (2 * m)), (2 * L + mp.log(2 + 2 * L)) * (2 + 2 * L) / (1 + 2 * L)

    beta, (D, u) = sigma**2 * t / m, spread_and_stretch(delta / 2 if name == "ridge-local" else delta)
    if mp.im(D):
        return D
    if name == "localised":
        return D + beta * mp.sqrt(u)
    if name == "localised-variance":
        v = at_zero * (at_zero + sigma * mp.sqrt(at_zero * t / 2) * 2 / 5) if at_zero else M**2
        b, e = beta * mp.sqrt(u), mp.log(1 / delta) / m
        return b + 4 * M * e / 3 + mp.sqrt(2 * e * (v + M * b + M**2 * e))
    if name == "regularised":
        return D + beta + 2 * mp.sqrt(gamma * beta * D)
    if name == "ridge-local":
        rho = min(t * mp.sqrt(u / m), t / mp.sqrt(m) + mp.sqrt(t * D / (2 * M)))
        return D + M * rho * (2 + rho) / mp.sqrt(m)
    if name == "rademacher":
        width = min(sigma * t, mp.sqrt(gamma * M * t), mp.sqrt(2 * at_zero * t) if at_zero else mp.inf)
        return D + min(sigma * width, M - B**2 if B else mp.inf) / mp.sqrt(m)
    assert name == "ridge-moments"
    ell, fourth = mp.log(4 / delta), 1 + mp.sqrt(t) / 8
    zeta = mp.sqrt(2 * ell) + (2 + mp.sqrt(t) / 2) * ell / (3 * mp.sqrt(m))
    moved = t * zeta**2 / m * (2 + t * (1 + mp.sqrt(ell / 2)) / mp.sqrt(m))
    return B**2 * (fourth * mp.sqrt(2 * ell / m) + moved)


def gap(name, *, m, delta, M=None, B=None, lam=None, kappa=None, alpha=None, beta=None):
    levels = (int(m) - 1).bit_length()
    lam = lam if alpha is None else Fraction(str(alpha)) / int(m)
    M = number(M) if B is None else least_loss_bound(B, kappa, lam)
    m, delta = number(m), number(delta)
    if beta is None:
        t = number(kappa) ** 2 / number(lam)
        beta = 4 * M * t / m
    if name in SHARPER:
        B = B and number(B)
        return sharper(name, m, delta, M, t, 2 * mp.sqrt(M), mp.mpf(1) / 2, B and B**2, B)
    odds, p = (1 - delta) / delta, max(2, mp.log(1 / delta))
    return {
        "eq4": lambda: mp.sqrt((64 * M * m * beta + 8 * M**2) / (m * delta)),
        "eq5": lambda: beta + (m * beta + M) * mp.sqrt(2 * mp.log(2 / delta) / m),
        "eq9": lambda: beta + 4 * M * mp.sqrt((2 * t**2 + 4 * t + 2) * mp.log(2 / delta) / m),
        "eq10": lambda: 2 * M * mp.sqrt((64 * t + 2) / (m * delta)),
        "mcdiarmid": lambda: beta + ((2 * m - 1) * beta + M) * mp.sqrt(mp.log(1 / delta) / (2 * m)),
        "be2002": lambda: beta + (2 * m * beta + M) * mp.sqrt(mp.log(1 / delta) / (2 * m)),
        "second-moment": lambda: 2 * beta + mp.sqrt(odds * (M**2 / m + beta**2)) / 2,
        "midpoint": lambda: beta + mp.sqrt(odds * (M**2 / m + beta**2)) / 2,
        "bkz2020": lambda: 2 * beta + mp.e * (24 * mp.sqrt(2) * p * beta * levels + 4 * M * mp.sqrt(p / m)),
        "loo": lambda: mp.sqrt(odds * (M**2 / (4 * m) + (beta / 2) ** 2)) + beta / 2 / mp.sqrt(delta),
    }[name]()


def holds(name, epsilon, **quantities):
    value = gap(name, **quantities)
    return mp.im(value) == 0 and value <= number(epsilon) * (1 + TIE)


SHARPER = ["rademacher", "localised", "regularised", "ridge-local", "ridge-moments"]
BOUNDS = ["eq4", "eq5", "eq9", "eq10", "mcdiarmid", "be2002", "second-moment", "bkz2020", "loo", "midpoint"]
BOUNDS += SHARPER[:-1]
"""Those that ridge has with M given."""
