"""What one node works out in Pearl's method: a π message, a λ message or its belief."""

from dataclasses import replace

from bneditor.teaching.material import Material
from bneditor.teaching.methods.pearl import PearlMessages, Polytree
from bneditor.teaching.notation import Script, Term, equations, summed, times
from bneditor.teaching.panels import belief_question, factor_panels, few, normalising, range_text
from bneditor.teaching.steps import Mark, Message, Place, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import Column, Panel, marginal, product, worked_tables
from bneditor.text import listed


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
            Column(_symbol("π", name, material.names[parent]), worked.sent[parent, node])
            for parent in self._parents
        ]
        self._lambdas, words = [], []
        if node in material.evidence:
            words.append("its finding")
            self._lambdas.append(Column(f"e({name})", material.evidence[node]))
        if node in worked.case and len(material.possible_states(node)) > 1:
            words.append("its state in this case")
            self._lambdas.append(Column(f"c({name})", material.certainty(node, worked.case[node])))
        below = (child for parent, child in polytree.arcs if parent == node and child != receiver)
        if children := [child for child in below if (child, node) not in polytree.idle]:
            words.append(f"the λ from {material.listed(children)}")
        self._lambdas += (
            Column(_symbol("λ", material.names[child], name), worked.sent[child, node])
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
            symbol = _symbol("π", target, source)
            formula, words, tables = self._downward(symbol, f"Message to {target}")
            sentence = f"{source} tells its child {target} how probable its states are: {words}."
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
        formula, words, tables = self._downward(f"BEL({name})", "Belief")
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
            return equations((symbol, prior)), words, worked_tables(material, panels)
        columns = [marginal("π", joint, [node]), *few(material, self._lambdas)]
        columns.append(product(material, "product", columns[:], [node]))
        panels += normalising(title, columns, symbol)
        words += f", times {self._from_below}, "
        words += (
            "which leaves only zeros"
            if columns[-1].potential.all_zero
            else "and scaled by α to sum to 1"
        )
        scaled = "α ", times([own, *(each.heading for each in self._lambdas)])
        return equations((own, prior), (symbol, scaled)), words, worked_tables(material, panels)

    def _upward(self, receiver: int) -> tuple[Term, str, list[Table]]:
        material, name, target = self._material, self._name, self._material.names[receiver]
        symbol, own = _symbol("λ", name, target), f"λ({name})"
        columns = few(material, self._lambdas)
        if len(columns) != 1:
            columns.append(product(material, own, columns[:], [self._node]))
        joint, panels = self._family(columns[-1:])
        message = Panel(f"Message to {target}", [marginal(symbol, joint, [receiver])], Place.RIGHT)
        panels = [Panel("", columns, Place.BELOW), *panels, message]
        gone = [*self._parents, self._node]
        total = summed(range_text(material, gone), self._factors(own))
        formula = equations((own, times(each.heading for each in self._lambdas)), (symbol, total))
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
        return times([self._table_name, *(each.heading for each in self._pis), *more])


def _symbol(kind: str, child: str, parent: str) -> Term:
    """Both messages along an arc are marked with its child, and are about its parent."""
    return Script(kind, child), f"({parent})"
