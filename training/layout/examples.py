"""Turn labelled pages into the graphs and answers that the page model learns from."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.layout.model.answers import LINKS, ROLES
from pagelift.layout.model.features import line_graph
from pagelift.networks.running import Graph
from training.examples import UNKNOWN
from training.layout.loading import DECORATION, NO_BLOCK, TruePage, joined_owners

EITHER = "|"  # between the roles of a block that may have several
NOT_A_TABLE = EITHER.join(role for role in ROLES if role != "table")  # such a "block" may be many


def example_of(truth: TruePage) -> tuple[Graph, Array]:
    graph, count = line_graph(truth.page), len(truth.owners)
    is_decoration = np.append(np.zeros(count, bool), truth.picture_owners == DECORATION)
    owners = np.append(truth.owners, truth.picture_owners.clip(NO_BLOCK))
    allowed = [[role in roles.split(EITHER) for role in ROLES] for roles in truth.roles]
    answers = [np.array([*allowed, [UNKNOWN] * len(ROLES)])[owners]]
    is_vague = np.array([role == NOT_A_TABLE for role in truth.roles] + [True])[owners]
    joined = np.append(joined_owners(truth), owners[count:])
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
    answers.append(np.array([*truth.sides, UNKNOWN])[owners])
    return graph, np.column_stack(answers)
