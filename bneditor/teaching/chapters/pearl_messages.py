"""One π or λ message as a step."""

from dataclasses import replace

from bneditor.teaching.exercises import question
from bneditor.teaching.lesson import Lesson
from bneditor.teaching.methods.polytree import PearlMessages, Polytree
from bneditor.teaching.steps import Mark, Message, Scene, Stage, Step, Table
from bneditor.teaching.tables import potential_table


def message_step(
    lesson: Lesson, polytree: Polytree, worked: PearlMessages, number: int, backdrop: Scene
) -> Step:
    *earlier, current = (
        Message(*pair, "π" if pair in polytree.downward else "λ")
        for pair in polytree.schedule[: number + 1]
    )
    sender, receiver, kind, _ = current
    source, target = lesson.names[sender], lesson.names[receiver]
    sentence, tables = (_downward if kind == "π" else _upward)(lesson, worked, sender, receiver)
    options = [f"{sign}, over {name}" for sign in "πλ" for name in (source, target)]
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
            options,
        ),
    )


def _downward(
    lesson: Lesson, worked: PearlMessages, parent: int, child: int
) -> tuple[str, list[Table]]:
    source, target = lesson.names[parent], lesson.names[child]
    columns = {
        "π": worked.pi(parent),
        "other λ": worked.lambda_(parent, without=child),
        "message": worked.sent[parent, child],
    }
    sentence = (
        f"{source} tells its child {target} how probable its own states are, given all the "
        f"evidence but that on {target}’s side. This is its π times the λ from its finding and "
        "other children, scaled to sum to 1."
    )
    return sentence, [potential_table(lesson, f"π from {source} to {target}", columns)]


def _upward(
    lesson: Lesson, worked: PearlMessages, child: int, parent: int
) -> tuple[str, list[Table]]:
    source, target = lesson.names[child], lesson.names[parent]
    table = worked.table(child)
    others = [variable for variable in table.variables[:-1] if variable != parent]
    message = worked.sent[child, parent]
    with_spouses = f" and the π from {lesson.listed(others)}" if others else ""
    sentence = (
        f"{source} tells its parent {target} how well the evidence on its side fits each "
        f"state of {target}. It multiplies its table by its own λ{with_spouses}, and sums out "
        f"{lesson.listed([*others, child])}."
    )
    return sentence, [
        potential_table(lesson, f"λ of {source}", {"λ": worked.lambda_(child)}),
        potential_table(lesson, lesson.table_names[child], {"P": table}),
        potential_table(lesson, f"λ from {source} to {target}", {"message": message}),
    ]
