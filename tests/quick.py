"""Decide which tests are quick, from the names that their code, helpers and fixtures use."""

import inspect
from functools import cache
from types import CodeType

# Code that uses one of these names starts a process, loads a model, or imports a large library.
_SLOW = {
    *("subprocess", "sync_playwright", "Cluster", "StdioServerParameters"),
    *("Handler", "Loader", "Parser", "convert", "parse"),
    *("paddle", "paddlex", "torch"),
}


def is_quick(item):
    fixtures = (one.func for overrides in item._fixtureinfo.name2fixturedefs.values() for one in overrides)
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return all(
        _SLOW.isdisjoint(names_used(one)) for one in (item.function, *fixtures, *parameters) if _is_ours(one)
    )


@cache
def names_used(function):
    """Return the global and attribute names in a function, and in the tests' helpers that it may call."""
    names, seen, waiting = set(), set(), [function]
    while waiting:
        if (one := inspect.unwrap(waiting.pop())) in seen:
            continue
        seen.add(one)
        if inspect.isclass(one):
            waiting += filter(_is_ours, vars(one).values())
        elif inspect.isfunction(one):
            own = set(_names_in(one.__code__))
            names |= own
            waiting += filter(_is_ours, map(one.__globals__.get, own))
    return names


def _names_in(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_ours(value):
    module = getattr(value, "__module__", None) or ""
    return callable(value) and module.startswith("tests.")
