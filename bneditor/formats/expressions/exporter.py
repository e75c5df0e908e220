"""Making another program's expression of a node's formula."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from frozendict import frozendict

from bneditor.formats.expressions.languages import Language
from bneditor.formats.expressions.terms import (
    LOGICAL,
    Apply,
    Name,
    State,
    Term,
    Untranslatable,
    apply,
    chain,
    is_condition,
    is_draw,
    is_random,
    mapped,
    parts,
    results,
    simplified,
    with_results,
    written,
)
from bneditor.model.cpd import CPD
from bneditor.model.rules.formula import expression
from bneditor.model.rules.formula.functions import FUNCTIONS
from bneditor.model.rules.formula.rule import Formula
from bneditor.model.variable import Kind, quantity_variable

MOST_CASES = 4096
_OTHER_FORMS = re.compile(r"\w+(?:Between|Percentiles)|(?:LogNormal|Gamma|Beta)MeanSD")
_SIGNS = {"and": "&&", "or": "||", "not": "!"}


class Spelling(NamedTuple):
    """A member of the family, as the file has it."""

    name: str
    states: Sequence[str]
    numbers: Sequence[float] = ()
    """What the file says that the states stand for, if it does."""


class Outbound:
    """A formula in the file's names, and still in our functions. Raises `Untranslatable`.

    The constants in `named` stay names. A labelled node's results are its states.
    """

    def __init__(self, cpd: CPD, spellings: Sequence[Spelling], named: Sequence[str] = ()) -> None:
        rule, family = cpd.rule, cpd.family
        if not isinstance(rule, Formula):
            raise Untranslatable("no formula")
        # A constant keeps its name by passing for a parent.
        self.constants = [name for name in named if name in rule.constants]
        others = frozendict({k: v for k, v in rule.constants.items() if k not in named})
        orders = (*rule.orders[:-1], *[(0,)] * len(self.constants), rule.orders[-1])
        self._family = (*family[:-1], *map(quantity_variable, self.constants), family[-1])
        self._spellings = [*spellings[:-1], *(Spelling(c, ()) for c in self.constants)]
        self.own = spellings[-1]
        rule = replace(rule, orders=orders, constants=others)
        self._parsed, self._scales, self._scale = rule.parsed(self._family)
        self.term = _shifted(self._term(self._parsed.tree))
        if family[-1].bounds is None and family[-1].kind is not Kind.UTILITY:
            self.term = with_results(self.term, self._labelled)
        else:
            self.term = with_results(self.term, _as_number)

    def cases(self, axes: Sequence[int], term: Term | None = None) -> list[Term]:
        """Work it out for each combination of some parents' states, the last changing fastest."""
        term = self.term if term is None else term
        parents = [self._spellings[axis] for axis in axes]
        if math.prod(len(parent.states) for parent in parents) > MOST_CASES:
            raise Untranslatable("too many combinations of states")
        found = []
        for states in product(*(range(len(parent.states)) for parent in parents)):
            known: dict[Term, Term] = {}
            for (name, words, numbers), state in zip(parents, states, strict=True):
                known |= {Name(name): float(numbers[state])} if numbers else {}
                for (index, word), sign in product(enumerate(words), ("==", "!=")):
                    holds = (index == state) == (sign == "==")
                    known[apply(sign, Name(name), State(word))] = float(holds)
            found.append(_shifted(simplified(term, known, wholly=True)))
        return found

    @property
    def switches(self) -> list[int]:
        """The axes of the parents that are labelled, or are compared with a state."""
        tests = (each for each in parts(self.term) if isinstance(each, Apply))
        asked = {t.arguments[0] for t in tests if isinstance(t.arguments[-1], State)}
        return [
            axis
            for axis in sorted(self._parsed.axes)
            if not self._family[axis].bounds or Name(self._spellings[axis].name) in asked
        ]

    def name_of(self, axis: int) -> str:
        return self._spellings[axis].name

    def by_numbers(self, term: Term) -> Term:
        """Put numbers for the states of the members that have numbers or intervals."""
        axes = {Name(spelling.name): axis for axis, spelling in enumerate(self._spellings)}
        match term:
            case Apply("==" | "!=" as sign, (Name() as name, State(state))) if name in axes:
                variable, spelling = self._family[axes[name]], self._spellings[axes[name]]
                index = spelling.states.index(state)
                if not variable.bounds:
                    return apply(sign, name, spelling.numbers[index]) if spelling.numbers else term
                span = variable.range_of(index)
                low = apply(">" if span.low_open else ">=", name, span.low)
                high = apply("<" if span.high_open else "<=", name, span.high)
                ends = [high] if math.isinf(span.low) else [low, high][: 2 - math.isinf(span.high)]
                inside = apply("&&", *ends) if ends[1:] else ends[0]
                return inside if sign == "==" else apply("!", inside)
            case State(state) if self.own.numbers:
                return float(self.own.numbers[self.own.states.index(state)])
        return mapped(term, self.by_numbers)

    def text(self, term: Term, language: Language) -> str:
        """Spell `term`, or one of `cases`, in a language."""
        translated = language.write(term, self.own.name)
        if not language.draws_anywhere:
            for result in results(term):
                inner = result.arguments if isinstance(result, Apply) else ()
                # A table's line may take in a shift, as Hugin's Gamma(shape, scale, start) does.
                is_shift = isinstance(result, Apply) and result.name == "+"
                if any(map(is_random, inner)) and not (is_shift and _is_one_call(result, language)):
                    raise Untranslatable("arithmetic on a distribution")
            if sum(map(is_draw, parts(term))) > sum(map(is_random, results(term))):
                raise Untranslatable("a choice by a distribution")
        mark = '"' if language.quotes_states else ""
        return written(
            translated,
            language.signs,
            lambda atom: atom.text if isinstance(atom, Name) else mark + atom.text + mark,
        )

    def _term(self, tree: expression.Tree) -> Term:
        if isinstance(tree, expression.Number):
            return float(tree.value)
        if isinstance(tree, expression.Parent):
            return self._number(tree)
        name, arguments = _SIGNS.get(tree.name, tree.name), tree.arguments
        for parent, other in (arguments, arguments[::-1]) if name in ("==", "!=") else ():
            if isinstance(parent, expression.Parent) and parent.whole_state:
                assert isinstance(other, expression.Number)
                spelling = self._spellings[self._parsed.axes[parent.slot]]
                state = spelling.states[self._scales[parent.slot].middles.index(other.value)]
                return apply(name, Name(spelling.name), State(state))
        terms = list(map(self._term, arguments))
        if name in LOGICAL:
            return apply(name, *map(_as_condition, terms))
        if name == "if":
            return apply("If", _as_condition(terms[0]), *terms[1:])
        terms = [with_results(term, _as_number) for term in terms]
        if name == "-" and terms[0] == 0.0:
            return -terms[1] if isinstance(terms[1], float) else apply("neg", terms[1])
        if name == "mean":
            return apply("/", apply("Sum", *terms), float(len(terms)))
        if name == "choose" and not is_random(terms[0]):
            return chain(terms[0], {float(index): each for index, each in enumerate(terms[1:])})
        if name == "pert":
            return _as_beta(terms)
        name = FUNCTIONS[name].signature.partition("(")[0] if name in FUNCTIONS else name
        return apply(name, *terms)

    def _number(self, parent: expression.Parent) -> Term:
        axis, scale = self._parsed.axes[parent.slot], self._scales[parent.slot]
        name, states, numbers = self._spellings[axis]
        is_labelled = not self._family[axis].bounds and self._family[axis].kind is not Kind.UTILITY
        if parent.whole_state or (is_labelled and (scale.unknown or any(scale.widths))):
            raise Untranslatable("states that are ranges")
        if not is_labelled or tuple(numbers) == scale.middles:
            return Name(name)
        return chain(Name(name), dict(zip(map(State, states), scale.middles, strict=True)))

    def _labelled(self, result: Term) -> Term:
        order, edges = np.argsort(self._scale.middles).tolist(), self._scale.edges[1:-1]
        states, rising = (
            [State(self.own.states[state]) for state in order],
            sorted(self._scale.middles),
        )

        def state_at(number: float) -> State:
            return states[int(np.searchsorted(edges, number, "right"))]

        match result:
            case float():
                return state_at(result)
            case _ if is_condition(result):
                return apply("If", result, state_at(1), state_at(0))
            case Apply("Bernoulli", (chance,)) if rising == [0, 1]:
                return self._labelled(apply("Categorical", apply("-", 1.0, chance), chance))
            case Apply("Categorical", weights) if rising == list(range(len(weights))):
                return apply("Categorical", *(weights[order.index(i)] for i in range(len(order))))
        is_numbered = tuple(self.own.numbers) == self._scale.middles
        if is_random(result):
            is_count = isinstance(result, Apply) and FUNCTIONS.get(result.name.lower())
            if is_numbered and is_count and is_count.discrete and rising == [*range(len(rising))]:
                return result
            raise Untranslatable("a distribution over labelled states")
        labelled = [axis for axis in self._parsed.axes if not self._family[axis].bounds]
        if is_numbered and set(self.cases(labelled, result)) <= set(rising):
            return result
        chosen: Term = states[-1]
        for edge, state in reversed(list(zip(edges, states, strict=False))):
            chosen = apply("If", apply("<", result, float(edge)), state, chosen)
        return chosen


def _is_one_call(term: Term, language: Language) -> bool:
    translated = language.write(term, "")
    return isinstance(translated, Apply) and translated.name != "+"


def _as_beta(terms: list[Term]) -> Term:
    """Every program has the beta distribution, of which PERT is one."""
    if is_random(apply("list", *terms)):
        raise Untranslatable("a distribution within PERT")
    low, mode, high, weight = [*terms, 4.0][:4]
    spans = apply("-", mode, low), apply("-", high, mode)
    shares = (apply("/", apply("*", weight, span), apply("-", high, low)) for span in spans)
    return apply("Beta", *(simplified(apply("+", 1.0, s), wholly=True) for s in shares), low, high)


def _as_condition(term: Term) -> Term:
    return term if is_condition(term) else apply("!=", term, 0.0)


def _as_number(term: Term) -> Term:
    return apply("If", term, 1.0, 0.0) if is_condition(term) else term


def _shifted(term: Term) -> Term:
    """Take arithmetic into a normal distribution, and put each distribution in its usual form."""
    term = mapped(term, _shifted)
    match term:
        case Apply("+", (x, Apply("Normal", (mean, sd))) | (Apply("Normal", (mean, sd)), x)):
            if not is_random(x):
                return apply("Normal", simplified(apply("+", x, mean)), sd)
        case Apply("*", (x, Apply("Normal", (mean, sd))) | (Apply("Normal", (mean, sd)), x)):
            if not is_random(x):
                scaled = apply("*", x, mean), apply("*", apply("Abs", x), sd)
                return apply("Normal", *map(simplified, scaled))
        case Apply(name, arguments) if _OTHER_FORMS.fullmatch(name):
            numbers = [simplified(each, wholly=True) for each in arguments]
            if all(isinstance(each, float) for each in numbers):
                return _usual_form(name, np.array(numbers, float).tolist())
    return term


def _usual_form(name: str, numbers: list[float]) -> Term:
    drawn = FUNCTIONS[name.lower()].compute(*numbers)
    mean, sd = np.float64(drawn.mean), np.float64(drawn.sd)
    with np.errstate(all="ignore"):
        variance, total = np.log1p((sd / mean) ** 2), mean * (1 - mean) / sd**2 - 1
        forms = {
            "Normal": (mean, sd),
            "LogNormal": (np.log(mean) - variance / 2, np.sqrt(variance)),
            "Gamma": ((mean / sd) ** 2, sd**2 / mean),
            "Beta": (mean * total, (1 - mean) * total),
        }
    usual = next(each for each in forms if name.startswith(each))
    return apply(usual, *map(float, forms[usual]))
