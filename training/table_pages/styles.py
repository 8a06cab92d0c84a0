"""The rules, shading and spacing of a generated table."""

from __future__ import annotations

from training.table_pages.design import Design


def set_style(design: Design) -> None:
    random, table, count = design.random, design.table, len(design.columns)
    end, head = table.row_count, table.header_rows
    groups = [*table.space_above, *design.section_rows]
    table.padding = (
        random.choice([0.17, 0.25, 0.3, 0.4, 0.5, 0.5, 0.6, 0.6, 0.8, 1.2]),
        random.choice([0, 0, 0.05, 0.1, 0.2, 0.3, 0.5]),
    )
    table.is_justified = design.by(0.03, report=0.15)
    table.has_double_rules = design.is_lattice and design.by(0.12)
    table.leading = random.uniform(1.05, 1.4)
    hanging = random.choice([0.6, 1, 1.5])
    table.hanging = hanging if design.by(0.25, statement=0.8) else 0.0
    table.is_wide = design.by(0.5, statement=0.85, paper=0.1, statistics=0.8, schedule=0.8)
    if design.is_lattice:
        table.rules, table.walls = set(range(end + 1)), set(range(count + 1))
        table.padding = table.padding[0], max(table.padding[1], 0.08)
        if (
            design.by(0.2, statistics=0.8)
            and not design.has_lists
            and not any(column.wraps_at for column in design.columns)
        ):
            table.rules = {*range(head + 1), *groups, end}
    elif design.by(0.92, statement=0.3, report=0.8, listing=0.6, schedule=0.35):
        table.rules = {row for row, chance in ((0, 0.85), (head, 0.95), (end, 0.85)) if design.by(chance)}
        if design.by(0.12, report=0.55, listing=0.35, statement=0.3):
            table.rules |= set(range(head, end))
        elif design.by(0.3, paper=0.8):
            table.rules |= {*groups, *design.total_rows}
            if design.by(0.6):
                table.rules |= {row + 1 for row in design.section_rows}
        elif design.by(0.2):
            table.rules.add(random.randint(head, end))
    if not design.is_lattice and design.by(0.08, paper=0.3, statement=0.02, statistics=0.3):
        some = [
            {design.stubs},
            {design.stubs, *design.group_starts},
            set(range(1, count)),
            set(range(count + 1)),
            {0, count},
        ]
        table.walls = random.choice(some)
        table.rules = set() if design.by(0.1) else table.rules
    if design.by(0.12, statement=0.4):
        table.shaded = set(range(head + design.by(0.5), end, 2))
    elif design.by(0.2, statement=0.05):
        table.shaded = {*range(head), *design.section_rows}
    if design.is_lattice and len(table.rules) > end and design.by(0.12):
        table.is_tiled = True
    space = random.uniform(0.3, 1.2) if design.by(0.8) else random.uniform(1.2, 2.2)
    if design.by(0.01, statistics=0.3) and not groups:
        groups = list(range(head + 5, end, 5))
    if not design.by(0.3, statement=0.6, statistics=0.7) or design.is_lattice:
        space = 0.0
    table.space_above = dict.fromkeys([*groups, *(row + 1 for row in design.total_rows)], space)
    # With nothing else to tell them by, rows of wrapped text are set apart.
    if sum(column.wraps_at > 0 for column in design.columns) > 1 and len(table.rules) < end - head:
        table.padding = max(table.padding[0], 0.5), max(table.padding[1], random.choice([0.1, 0.25, 0.4]))
