"""Turn labelled pages into the graphs and answers that the page model learns from."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.layout.model.answers import LINKS, ROLES
from pagelift.layout.model.features import line_graph
from pagelift.networks.running import Graph
from training.examples import UNKNOWN
from training.layout.loading import DECORATION, NO_BLOCK, LabelledPage, joined_owners

EITHER = "|"  # between the roles of a block that may have several
NOT_A_TABLE = EITHER.join(role for role in ROLES if role != "table")  # such a "block" may be many


def example_of(labelled: LabelledPage) -> tuple[Graph, Array]:
    graph, count = line_graph(labelled.page), len(labelled.owners)
    is_decoration = np.append(np.zeros(count, bool), labelled.picture_owners == DECORATION)
    owners = np.append(labelled.owners, labelled.picture_owners.clip(NO_BLOCK))
    allowed = [[role in roles.split(EITHER) for role in ROLES] for roles in labelled.roles]
    answers = [np.array([*allowed, [UNKNOWN] * len(ROLES)])[owners]]
    is_vague = np.array([role == NOT_A_TABLE for role in labelled.roles] + [True])[owners]
    joined = np.append(joined_owners(labelled), owners[count:])
    for others in graph.neighbours[:, LINKS].T:
        is_known = (
            (others >= 0)
            & ~(is_vague & is_vague[others])
            & (owners != NO_BLOCK)
            & (owners[others] != NO_BLOCK)
        )
        answers.append(np.where(is_known, joined == joined[others], UNKNOWN))
    is_picture = np.arange(len(owners)) >= count
    answers.append(np.where(is_picture & (is_decoration | (owners != NO_BLOCK)), is_decoration, UNKNOWN))
    answers.append(np.array([*labelled.sides, UNKNOWN])[owners])
    return graph, np.column_stack(answers)
