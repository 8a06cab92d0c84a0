"""Read the graphics that Word, PowerPoint and Excel share: pictures, charts, diagrams and objects."""

from __future__ import annotations

from collections import defaultdict

from pptx.opc.package import Part

from pagelift.inputs.office.package import EMUS_IN_A_POINT, R, is_true, part_at, value_at, xml_of
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.builder import Builder
from pagelift.inputs.structured.file import Item
from pagelift.inputs.structured.text import Text

GRAPHICS = ("pic", "chart", "relIds")  # the elements that `graphic_items` reads
OLD_EQUATION = "an equation made with Equation Editor 3 or MathType was left out; convert it in Office"
EMBEDDED_OBJECT = "of an embedded object, only what its preview shows was read"
_WHOLE = 100_000  # in DrawingML's percentages


def graphic_items(node: Node, part: Part, builder: Builder, alt: str | None = None) -> list[Item]:
    """Return the items of a picture, a chart or a diagram. `alt` is its frame's alternative text."""
    name = name_of(node)
    if name == "pic":
        return _picture(node, part, builder, alt)
    if not (target := part_at(part, node.get(f"{R}id") or node.get(f"{R}dm"))):
        return [f"a {'chart' if name == 'chart' else 'diagram'} is missing from the file"]
    described = builder.figure(None, alt)
    if name == "relIds":
        return [*described, *_diagram(xml_of(target))]
    from pagelift.inputs.office.charts import chart_items  # its libraries are imported only when needed

    return [*described, *chart_items(xml_of(target), builder)]


def alt_of(properties: Node | None) -> str | None:
    return None if properties is None else properties.get("descr") or properties.get("title")


def is_hidden(shape: Node) -> bool:
    return is_true(value_at(shape, "*/{*}cNvPr", "hidden"))


def _picture(node: Node, part: Part, builder: Builder, alt: str | None) -> list[Item]:
    if is_hidden(node):
        return []
    image = part_at(part, value_at(node, ".//{*}blip", f"{R}embed"))
    width, height = (
        integer(value_at(node, ".//{*}xfrm/{*}ext", side)) / EMUS_IN_A_POINT for side in ("cx", "cy")
    )
    left, top, right, bottom = (
        max(0, integer(value_at(node, ".//{*}srcRect", side))) / _WHOLE for side in "ltrb"
    )
    # A group may scale its members by any factor.
    size = (width, height) if width and height and name_of(node.getparent()) not in ("grpSp", "wgp") else None
    alt = alt or alt_of(node.find("*/{*}cNvPr"))
    return [*builder.figure(image.blob if image else None, alt, size, (left, top, right, bottom))]


def _diagram(model: Node) -> list[Item]:
    """SmartArt as a nested list."""
    texts = {point.get("modelId"): point.find("{*}t") for point in model.iterfind("{*}ptLst/{*}pt")}
    children = defaultdict[str, list[str]](list)
    for link in sorted(model.iterfind("{*}cxnLst/{*}cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")] += [
                link.get("parTransId"),
                link.get("destId"),
                link.get("sibTransId"),
            ]
    items: list[Item] = []

    def visit(key: str, level: int) -> None:
        body, text = texts.pop(key, None), Text()
        for node in () if body is None else body.iter("{*}p", "{*}br", "{*}t"):
            text.add(node.text or "" if name_of(node) == "t" and not len(node) else " ")
        if text:
            items.append(text.block("list_item", level=level, marker="•"))
        for child in children.pop(key, ()):
            visit(child, level + bool(text))

    for key in [point.get("modelId") for point in model.iterfind("{*}ptLst/{*}pt[@type='doc']")] + list(
        texts
    ):
        visit(key, 1)
    return items
