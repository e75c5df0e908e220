"""Reads a formula into a tree, with its names bound to a family. Nothing is ever executed."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Literal, NamedTuple

from bneditor.errors import ModelError
from bneditor.model.family_changes import Family
from bneditor.model.rules.formula.expression import Call, Number, Parent, Tree, call
from bneditor.model.rules.formula.functions import FUNCTIONS
from bneditor.model.rules.formula.scales import Scale

MAX_LENGTH = 20_000
STEP = "step"
"""The name of the step's number, unless a parent or a constant has it."""

_KEYWORDS = ("and", "or", "not", "pi")
_WORD = rf"(?!(?:{'|'.join(_KEYWORDS)})\b)\w+"
_BARE_NAME = re.compile(rf"(?!\d){_WORD}(?: +{_WORD})*", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?%?)
    | (?P<sign>\*\*|[<>=!]=|<>|&&|\|\||[-+*/^()<>=,;!−×÷≤≥≠]|(?:{"|".join(_KEYWORDS)})\b)
    | (?P<function>\w+(?=\s*\())
    | (?P<name>\[(?:[^\]]|\]\])*\]|(?-x:{_BARE_NAME.pattern}))
    | (?P<state>"(?:[^"]|"")*"|'[^']*'|“[^”]*”)
    | (?P<other>\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_SYNONYMS = {
    "**": "^",
    "=": "==",
    "<>": "!=",
    "&&": "and",
    "||": "or",
    "!": "not",
    ";": ",",
    "−": "-",
    "×": "*",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
}


class FormulaError(ModelError):
    """`start` and `end` are indices into the formula's text, counted from 0."""

    def __init__(self, cause: str, start: int = 0, end: int = 0) -> None:
        super().__init__(cause, start, end)
        self.cause = cause
        self.start = start
        self.end = end

    def __str__(self) -> str:
        return f"At character {self.start + 1} of the formula: {self.cause}"


class UnknownName(FormulaError):
    """A formula has a `name` that is neither a parent nor a constant."""

    name = ""


class Token(NamedTuple):
    kind: Literal["number", "sign", "function", "name", "state", "end"]
    text: str
    """Without quotes or brackets, and in one spelling for each sign."""
    start: int
    end: int

    def error(self, cause: str) -> FormulaError:
        return FormulaError(cause, self.start, self.end)


def tokens(text: str) -> Iterator[Token]:
    if len(text) > MAX_LENGTH:
        cause = f"A formula can't be longer than {MAX_LENGTH:,} characters."
        raise FormulaError(cause, MAX_LENGTH, len(text))
    for found in _TOKEN.finditer(text):
        written = found.group()
        match found.lastgroup:
            case "number" | "function" as kind:
                yield Token(kind, written, *found.span())
            case "sign":
                yield Token("sign", _SYNONYMS.get(written, written.lower()), *found.span())
            case "name":
                name = written[1:-1].replace("]]", "]") if written[0] == "[" else written
                yield Token("name", name, *found.span())
            case "state":
                state = written[1:-1].replace('""', '"') if written[0] == '"' else written[1:-1]
                yield Token("state", state, *found.span())
            case _:
                problem = "is never closed" if written in "[\"'“" else "has no meaning here"
                raise FormulaError(f"The {written} {problem}.", *found.span())
    yield Token("end", "", len(text), len(text))


def written_name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else f"[{name.replace(']', ']]')}]"


def written_state(state: str) -> str:
    return '"' + state.replace('"', '""') + '"'


def index_among(text: str, names: Sequence[str]) -> int | None:
    """Find a name. Letter case counts only where it tells two names apart."""
    if text in names:
        return names.index(text)
    alike = [index for index, name in enumerate(names) if name.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else None


MAX_NESTING = 100

_COMPARISON, _PRODUCT, _POWER = 3, 5, 6
_BINDING = {
    "or": 1,
    "and": 2,
    "+": 4,
    "-": 4,
    "*": _PRODUCT,
    "/": _PRODUCT,
    "^": _POWER,
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARISON),
}


class Mention(NamedTuple):
    """A place where the text names a member of the family, or one of its states."""

    token: Token
    axis: int
    state: int | None = None


class Parsed(NamedTuple):
    tree: Tree
    axes: tuple[int, ...]
    """The parent in each slot."""
    mentions: tuple[Mention, ...]
    constants: tuple[tuple[Token, str], ...]
    """Each place where the text names a constant, with the constant's name."""
    steps: tuple[Token, ...]
    """Each place where it names the step. The tree has the first that the family can serve."""


def parse(
    text: str, family: Family, scales: tuple[Scale, ...], constants: Mapping[str, float]
) -> Parsed:
    parser = _Parser(text, family, scales, constants)
    tree = parser.bound(parser.expression(0))
    if parser.next.kind != "end":
        raise parser.unexpected("an operator such as + or *")
    named = tuple(parser.mentions), tuple(parser.constants), tuple(parser.steps)
    return Parsed(tree, tuple(parser.axes), *named)


_Operand = Tree | Token
"""A state in quotes stays a token until it is known whose state it is."""


class _Parser:
    def __init__(
        self, text: str, family: Family, scales: tuple[Scale, ...], constants: Mapping[str, float]
    ) -> None:
        self._constants = constants
        self._tokens = tokens(text)
        self._family, self._scales = family, scales
        self._names = [parent.name for parent in family[:-1]]
        self._nesting = 0
        self.next = next(self._tokens)
        self.axes: list[int] = []
        self.mentions: list[Mention] = []
        self.constants: list[tuple[Token, str]] = []
        self.steps: list[Token] = []

    def expression(self, weakest: int) -> _Operand:
        """Reads on for as long as operators bind more tightly than `weakest`."""
        self._nesting += 1
        self._require_shallow(self._nesting, self.next)
        left, compared = self._operand(), False
        while self.next.kind == "sign" and (binding := _BINDING.get(self.next.text, 0)) > weakest:
            sign = self._take()
            right = self.expression(binding - 1 if binding == _POWER else binding)
            if binding == _COMPARISON:
                if compared:
                    raise sign.error("Join two comparisons with “and”, as in 1 < x and x < 5.")
                left, right = self._compared(left, right)
                compared = True
            left = self._call(sign.text, sign, left, right)
        self._nesting -= 1
        return left

    def bound(self, operand: _Operand, axis: int = -1) -> Tree:
        """A state that is compared with no parent is one of the node's own."""
        if not isinstance(operand, Token):
            return operand
        variable = self._family[axis]
        state = index_among(operand.text, variable.states)
        if state is None:
            known = variable.states_text
            raise operand.error(f"“{variable.name}” has no state “{operand.text}”. It has {known}.")
        self.mentions.append(Mention(operand, axis % len(self._family), state))
        return Number(self._scales[axis].middles[state])

    def unexpected(self, wanted: str) -> Exception:
        found = "the formula ends" if self.next.kind == "end" else f"found “{self.next.text}”"
        return self.next.error(f"Expected {wanted}, but {found}.")

    def _take(self) -> Token:
        taken = self.next
        self.next = next(self._tokens, taken)
        return taken

    def _skip(self, sign: str) -> bool:
        found = self.next[:2] == ("sign", sign)
        if found:
            self._take()
        return found

    def _operand(self) -> _Operand:
        token = self.next
        match token.kind:
            case "number":
                value = float(self._take().text.rstrip("%"))
                return Number(value / 100 if token.text.endswith("%") else value)
            case "state":
                return self._take()
            case "name":
                return self._named(self._take())
            case "function":
                return self._function(self._take())
        if self._skip("pi"):
            return Number(math.pi)
        if self._skip("not"):
            return self._call("not", token, self.expression(_COMPARISON - 1))
        if self._skip("-") or self._skip("+"):
            return self._call(token.text, token, Number(0.0), self.expression(_PRODUCT))
        if not self._skip("("):
            raise self.unexpected("a number, a parent or a function")
        inner = self.expression(0)
        if not self._skip(")"):
            raise self.unexpected("a closing bracket")
        return inner

    def _named(self, token: Token) -> Parent | Number:
        names = [*self._names, *(name for name in self._constants if name not in self._names)]
        axis = index_among(token.text, names)
        if axis is None and token.text.casefold() == STEP:
            self.steps.append(token)
            return Number(float(max(member.lag for member in self._family)))
        if axis is None:
            cause = f"“{token.text}” is not a parent. {self._hint(token.text, names)}"
            error = UnknownName(cause, token.start, token.end)
            error.name = token.text
            raise error
        if axis >= len(self._names):
            self.constants.append((token, names[axis]))
            return Number(float(self._constants[names[axis]]))
        if axis not in self.axes:
            self.axes.append(axis)
        self.mentions.append(Mention(token, axis))
        return Parent(self.axes.index(axis))

    def _hint(self, text: str, names: list[str]) -> str:
        if any(index_among(text, member.states) is not None for member in self._family):
            return f'Put a state in quotes: "{text}".'
        begun = [name for name in names if name.casefold().startswith(text.casefold())]
        if near := begun or get_close_matches(text, names, 1):
            return f"Did you mean {written_name(near[0])}?"
        return "Draw an arc from it, or make it a constant."

    def _function(self, token: Token) -> Call:
        name = token.text.lower()
        if name not in FUNCTIONS:
            if index_among(token.text, [each.node_name for each in self._family]) is not None:
                raise token.error(
                    f"Write a product with *, or an earlier step as [{token.text} (t-1)]."
                )
            # Log is natural in GeNIe and Netica, and to base 10 in spreadsheets.
            near = ["ln", "log10"] if name == "log" else get_close_matches(name, FUNCTIONS, 1)
            hint = " or ".join(FUNCTIONS[each].signature for each in near)
            raise token.error(f"There is no function “{token.text}”." + (hint and f" Try {hint}."))
        self._skip("(")
        arguments = [self.expression(0)]
        while self._skip(","):
            arguments.append(self.expression(0))
        if not self._skip(")"):
            raise self.unexpected("a comma or a closing bracket")
        if not FUNCTIONS[name].accepts(len(arguments)):
            raise token.error(f"Write it as {FUNCTIONS[name].signature}. Decimals take a point.")
        return self._call(name, token, *arguments)

    def _compared(self, left: _Operand, right: _Operand) -> tuple[_Operand, _Operand]:
        if isinstance(left, Token) and isinstance(right, Parent):
            return self._compared(right, left)[::-1]
        if isinstance(left, Parent) and isinstance(right, Token):
            return Parent(left.slot, whole_state=True), self.bound(right, self.axes[left.slot])
        return left, right

    def _call(self, name: str, token: Token, *operands: _Operand) -> Call:
        made = call(name, *map(self.bound, operands))
        self._require_shallow(made.depth, token)
        return made

    def _require_shallow(self, depth: int, token: Token) -> None:
        if depth > MAX_NESTING:
            raise token.error(f"A formula can't nest more than {MAX_NESTING} steps deep.")
