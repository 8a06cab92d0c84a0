"""Choose among a field's candidates: by the order of its labels, and then by their sums."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product

from pagelift.fields.finding import Finder
from pagelift.fields.labels import key_of
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field
from pagelift.fields.values import Candidate, Printed, Way

_MOST_TERMS = 4  # with more, some combination comes out right by chance
_MOST_AMOUNTS = 10  # among which the terms are looked for


def contenders(field: Field, found: Sequence[Candidate], finder: Finder) -> list[Candidate]:
    """Return the best candidates, one for each different value. More than one means that it is ambiguous."""
    best = min(map(_standing, found), default=None)
    chosen = [candidate for candidate in found if _standing(candidate) == best]
    if chosen and all(candidate.printed.amount is not None for candidate in chosen):
        chosen = _sum_among(chosen) or _sum_among(_distinct(chosen)) or _last_steps(field, chosen, finder)
        if chosen[1:] and chosen[0].way >= Way.IN_A_ROW:
            chosen = _confirmed(chosen, found) or chosen
        chosen = _with_adjustments(field, chosen, found, finder)
    elif not chosen and field.plus.group_count:
        chosen = _with_adjustments(field, _from_sums(field, finder), found, finder)
    chosen = _distinct(chosen)
    if field.type == "text" and not field.pattern:
        chosen = [one for one in chosen if not any(_is_cut_from(one, other) for other in chosen)]
    # "4 March 2026" settles "03/04/2026".
    sure = [one for one in chosen if len(one.printed.interpretations) == 1]
    if len(sure) == 1 and all(
        sure[0].printed.interpretations[0] in one.printed.interpretations for one in chosen
    ):
        return sure
    return chosen


def _standing(candidate: Candidate) -> tuple[bool, bool, int, Way]:
    """Return a candidate's sort key, lowest for the best.

    A value in a column counts only if no label has one of its own, and a bare number only if no candidate
    looks like money.
    """
    return (
        candidate.way >= Way.IN_A_COLUMN,
        not candidate.printed.looks_like_money,
        candidate.rank,
        candidate.way,
    )


def _distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    first: dict[object, Candidate] = {}
    for candidate in candidates:
        key = tuple(
            (key_of(one) or one) if isinstance(one, str) else one for one in candidate.printed.interpretations
        )
        first.setdefault(key, candidate)
    return list(first.values())


def _is_cut_from(short: Candidate, long: Candidate) -> bool:
    """Return whether `short` is `long` cut off inside a word, as in a box that is too narrow."""
    cut, whole = short.printed.text, long.printed.text
    return " " in cut and whole.startswith(cut) and whole[len(cut) : len(cut) + 1].isalpha()


def _amount(candidate: Candidate) -> Decimal:
    return candidate.printed.amount or Decimal(0)


def _sum_among(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidate that is the sum of the others, as a list of at most one."""
    half = sum(map(_amount, candidates), Decimal(0)) / 2
    return [one for one in candidates if len(candidates) > 2 and half and _amount(one) == half][-1:]


def _last_steps(field: Field, candidates: Sequence[Candidate], finder: Finder) -> list[Candidate]:
    """Drop the subtotals: candidates that add up to another one with the amounts printed below them."""
    steps = {_amount(one) for one in candidates if _leads_to_another(field, one, candidates, finder)}
    return _distinct([one for one in candidates if _amount(one) not in steps] or candidates)


def _leads_to_another(field: Field, first: Candidate, others: Sequence[Candidate], finder: Finder) -> bool:
    amounts = {other.printed.pieces[0]: _amount(other) for other in others}
    terms, piece = list[Decimal](), first.printed.pieces[0].below
    while piece and piece not in amounts and len(terms) < _MOST_TERMS:
        if (value := finder.text.last_amount(field, piece)) and value.amount:
            terms.append(value.amount)
        piece = piece.below
    sums = {sum(signed) for signed in product(*((term, -term) for term in terms))} - {0}
    return piece in amounts and amounts[piece] - _amount(first) in sums


def _confirmed(row: Sequence[Candidate], found: Sequence[Candidate]) -> list[Candidate]:
    """Of several amounts at one label, return those that another label has as its only value."""
    amounts = set(map(_amount, row))
    return _distinct(one for one in found if one.way < Way.IN_A_ROW and one.printed.amount in amounts)


def _from_sums(field: Field, finder: Finder) -> list[Candidate]:
    """Return each amount that is the sum of a `plus` amount, the one above that, and any between them."""
    found, terms = [], {one.printed.pieces[0]: _amount(one) for one in finder.candidates(field, field.plus)}
    for piece, term in terms.items():
        above = next((p for p in piece.sheet.pieces if p.below is piece and p not in terms), None)
        if not (term and above and (first := finder.text.last_amount(field, above)) and first.amount):
            continue
        total = first.amount + term
        for value in _amounts_below(field, piece, finder):
            if value.amount == total:
                found.append(Candidate(value, None, 0, Way.UNLABELLED))
                break
            total += value.amount or 0
    return found


def _amounts_below(field: Field, top: Piece, finder: Finder) -> Iterator[Printed]:
    piece = top.below
    for _ in range(_MOST_TERMS):
        if not piece or not (value := finder.text.last_amount(field, piece)):
            return
        yield value
        piece = piece.below


def _with_adjustments(
    field: Field, chosen: Sequence[Candidate], found: Sequence[Candidate], finder: Finder
) -> list[Candidate]:
    """Replace each subtotal by the printed amount that it comes to with the `plus` and `minus` amounts."""
    added, taken = (finder.candidates(field, labels) for labels in (field.plus, field.minus))
    amounts = dict.fromkeys([*map(_amount, added), *(-abs(_amount(one)) for one in taken)])
    terms = [term for term in amounts if term][-_MOST_AMOUNTS:]
    # The result may have an unknown label, if it stands just below a term.
    below = filter(None, (one.printed.pieces[0].below for one in (*added, *taken)))
    unlabelled = filter(None, (finder.text.last_amount(field, piece) for piece in below))
    results = [one for one in found if one.way < Way.IN_A_COLUMN]
    results += [Candidate(value, None, 0, Way.UNLABELLED) for value in unlabelled]
    by_amount = {one.printed.amount: one for one in reversed(results) if one.printed.amount}
    choices = [some for count in range(_MOST_TERMS, 0, -1) for some in combinations(terms, count)]

    def final(candidate: Candidate) -> Candidate:
        amount = _amount(candidate)
        goals = (amount + sum(some) for some in choices if sum(some) and amount and amount not in some)
        return next((by_amount[goal] for goal in goals if goal in by_amount), candidate)

    return list(map(final, chosen))
