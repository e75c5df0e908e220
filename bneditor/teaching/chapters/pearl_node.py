"""What one node works out in Pearl's method: a π message, a λ message or its belief."""

from dataclasses import replace

from bneditor.teaching.material import Material
from bneditor.teaching.methods.pearl import PearlMessages, Polytree
from bneditor.teaching.notation import Script, Term, equations, plain_text, summed, times
from bneditor.teaching.panels import belief_question, factor_panels, few, normalising, range_text
from bneditor.teaching.steps import Mark, Message, Place, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import Column, Panel, marginal, product, worked_tables
from bneditor.text import listed

_LONGEST = 140


class PearlNode:
    """A node with all that it has heard, except from `receiver`. The notation is Pearl's."""

    def __init__(
        self,
        material: Material,
        polytree: Polytree,
        worked: PearlMessages,
        node: int,
        receiver: int | None = None,
    ) -> None:
        self._material, self._polytree, self._node = material, polytree, node
        self._name = name = material.names[node]
        self._table = Column("P", worked.table(node))
        self._table_name = material.table_name(node, worked.fixed_parents(node))
        self._parents = [v for v in self._table.potential.scope[:-1] if v != receiver]
        self._pis = [
            Column(Script("π", name), worked.sent[parent, node]) for parent in self._parents
        ]
        self._lambdas, words = [], []
        if node in material.evidence:
            words.append("its finding")
            self._lambdas.append(Column("e", material.evidence[node]))
        if node in worked.case and len(material.possible_states(node)) > 1:
            words.append("its state in this case")
            self._lambdas.append(Column("c", material.certainty(node, worked.case[node])))
        below = (child for parent, child in polytree.arcs if parent == node and child != receiver)
        if children := [child for child in below if (child, node) not in polytree.idle]:
            words.append(f"the λ from {material.listed(children)}")
        self._lambdas += (
            Column(Script("λ", material.names[child]), worked.sent[child, node])
            for child in children
        )
        self._from_below = listed(words)
        self._from_above = f"the π from {material.listed(self._parents)}" * bool(self._parents)

    def message_step(self, number: int, backdrop: Scene) -> Step:
        polytree = self._polytree
        *earlier, current = (
            Message(*pair, "π" if pair in polytree.downward else "λ")
            for pair in polytree.schedule[: number + 1]
            if pair not in polytree.idle
        )
        sender, receiver, kind, _ = current
        source, target = self._name, self._material.names[receiver]
        if kind == "π":
            symbol = Script("π", target)
            formula, words, tables = self._downward(symbol, f"Message to {target}")
            sentence = (
                f"{source} tells its child {target} how probable its own states are, leaving out "
                f"{target}’s side: {words}."
            )
        else:
            formula, words, tables = self._upward(receiver)
            sentence = (
                f"{source} tells its parent {target} how well each state of {target} fits the "
                f"evidence on {source}’s side: {words}."
            )
        return Step(
            Stage.PEARL,
            f"{kind} from {source} to {target}",
            sentence,
            replace(
                backdrop,
                marks={sender: Mark.INVOLVED, receiver: Mark.CURRENT},
                messages=[*earlier, current._replace(mark=Mark.CURRENT)],
            ),
            tables,
            question(
                f"{source} sends to {target} next. Which message is it?",
                [f"{kind}, over {source if kind == 'π' else target}"],
                [f"{sign}, over {name}" for sign in "πλ" for name in (source, target)],
                (sender, receiver),
            ),
            formula=formula,
        )

    def belief_step(self, backdrop: Scene) -> Step:
        name = self._name
        formula, words, tables = self._downward("BEL", "Belief")
        return Step(
            Stage.PEARL,
            f"The belief in {name}",
            f"{name} has heard from all its neighbours, so its belief is {words}.",
            replace(backdrop, marks={self._node: Mark.CURRENT}),
            tables,
            belief_question(name, tables) if self._lambdas else None,
            subject=name,
            formula=formula,
        )

    def _downward(self, symbol: Term, title: str) -> tuple[Term, str, list[Table]]:
        """A belief, or a π message, which is the belief without one child's λ."""
        material, node, own = self._material, self._node, f"π({self._name})"
        joint, panels = self._family([])
        prior = summed(range_text(material, self._parents), self._factors())
        words = "its table"
        if self._parents:
            words += f" times {self._from_above}, summed over {material.listed(self._parents)}"
        if not self._lambdas:
            panels.append(Panel(title, [marginal(symbol, joint, [node])], Place.RIGHT))
            return (
                equations((self._of(panels[-1].columns[-1]), prior)),
                words,
                worked_tables(material, panels),
            )
        columns = [marginal("π", joint, [node]), *few(material, self._lambdas)]
        columns.append(product(material, "product", columns[:], [node]))
        panels += normalising(title, columns, symbol, "1/α")
        words += f", times {self._from_below}, "
        words += (
            "which leaves only zeros"
            if columns[-1].potential.all_zero
            else "all scaled by α to sum to 1"
        )
        scaled = "α ", times([own, *map(self._of, self._lambdas)])
        formula = _defining([(own, prior)], (self._of(panels[-1].columns[-1]), scaled))
        return formula, words, worked_tables(material, panels)

    def _upward(self, receiver: int) -> tuple[Term, str, list[Table]]:
        material, name, target = self._material, self._name, self._material.names[receiver]
        symbol, columns = Script("λ", name), few(material, self._lambdas)
        own = []
        if len(columns) != 1:
            columns.append(product(material, "λ", columns[:], [self._node]))
            own.append((self._of(columns[-1]), times(map(self._of, self._lambdas))))
        joint, panels = self._family(columns[-1:])
        message = Panel(f"Message to {target}", [marginal(symbol, joint, [receiver])], Place.RIGHT)
        panels = [Panel("", columns, Place.BELOW), *panels, message]
        gone = [*self._parents, self._node]
        total = summed(range_text(material, gone), self._factors(self._of(columns[-1])))
        formula = _defining(own, (self._of(message.columns[0]), total))
        others = " and ".join(filter(None, [self._from_below, self._from_above])) or "ones"
        words = f"its table times {others}, summed over {material.listed(gone)}"
        return formula, words, worked_tables(material, panels)

    def _family(self, more: list[Column]) -> tuple[Column, list[Panel]]:
        """The node's table times its parents' π and `more`."""
        factors, panels = factor_panels(self._material, self._pis, Place.BELOW)
        columns, scope = [self._table], self._table.potential.scope
        if factors or more:
            columns += [product(self._material, "product", columns + factors + more, scope)]
        return columns[-1], [*panels, Panel(self._table_name, columns)]

    def _factors(self, *more: Term) -> Term:
        return times([self._table_name, *map(self._of, self._pis), *more])

    def _of(self, column: Column) -> Term:
        """A column's symbol, with the variable that it is about."""
        return column.heading, f"({self._material.commas(column.potential.scope)})"


def _defining(parts: list[tuple[Term, Term]], result: tuple[Term, Term]) -> Term:
    """Where long names leave no room for both, the sentence alone says what the parts are."""
    whole = equations(*parts, result)
    return whole if len(plain_text(whole)) <= _LONGEST else equations(result)
