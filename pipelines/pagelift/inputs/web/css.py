"""Resolve the CSS properties that affect an element's meaning or visibility."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2

_READ = frozenset(
    "display visibility font-size font-weight font-style vertical-align text-decoration "  # noqa: SIM905
    "text-decoration-line white-space list-style-type list-style".split()
)
_Declaration = tuple[bool, str, str]  # whether it is important, its name and its value


class StyleSheets:
    def __init__(self, sheets: Iterable[str]) -> None:
        self._matcher, self._is_empty = cssselect2.Matcher(), True
        for sheet in sheets:
            self._add(tinycss2.parse_stylesheet(sheet))

    def _add(self, rules: Iterable[Any]) -> None:
        """Add CSS rules to the matcher.

        Media rules count for wide screens, but not for narrow ones or print.
        """
        for rule in rules:
            if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
                with suppress(cssselect2.SelectorError):
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        if not selector.pseudo_element:
                            self._matcher.add_selector(selector, declarations)
                            self._is_empty = False
            elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
                query = tinycss2.serialize(rule.prelude).strip().lower()
                if query in ("screen", "all") or ("min-width" in query and "max-width" not in query):
                    self._add(tinycss2.parse_rule_list(rule.content))

    def of(self, element: cssselect2.ElementWrapper) -> dict[str, str]:
        matches = () if self._is_empty else self._matcher.match(element)
        found = [declaration for match in matches for declaration in match[-1]]
        if own := element.etree_element.get("style"):
            found += _declarations(own)
        return {name: value for _, name, value in sorted(found, key=lambda declaration: declaration[0])}


def _declarations(source: Any) -> list[_Declaration]:
    return [
        (one.important, one.lower_name, tinycss2.serialize(one.value).strip().lower())
        for one in tinycss2.parse_blocks_contents(source)
        if one.type == "declaration" and one.lower_name in _READ
    ]
