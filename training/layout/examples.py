"""Turn labelled pages into the graphs and answers that the page model learns from."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.layout.model.answers import LINKS, ROLES
from pagelift.layout.model.features import line_graph
from pagelift.networks.running import Graph
from training.examples import UNKNOWN
from training.layout.reading import NO_BLOCK, LabelledPage, joined_owners

EITHER = "|"  # between the roles of a block that may have several
NOT_A_TABLE = EITHER.join(role for role in ROLES if role != "table")  # such a "block" may be many


def example_of(labelled: LabelledPage) -> tuple[Graph, Array]:
    graph, owners = line_graph(labelled.page), labelled.owners
    allowed = [[role in roles.split(EITHER) for role in ROLES] for roles in labelled.roles]
    answers = [np.array([*allowed, [UNKNOWN] * len(ROLES)])[owners]]
    is_vague = np.array([role == NOT_A_TABLE for role in labelled.roles] + [True])[owners]
    joined = joined_owners(labelled)
    for others in graph.neighbours[:, LINKS].T:
        is_known = (
            (others >= 0)
            & ~(is_vague & is_vague[others])
            & (owners != NO_BLOCK)
            & (owners[others] != NO_BLOCK)
        )
        answers.append(np.where(is_known, joined == joined[others], UNKNOWN))
    return graph, np.column_stack(answers)
