"""Names in an output folder."""

REPORT = "report.json"
DOCUMENT_MD, DOCUMENT_HTML = "document.md", "document.html"
# A page's files whose names start with a dot are kept with its receipt, out of the user's sight.
JSON_COPY, PICTURE = ".record", ".picture"


def page_stem(number: int) -> str:
    return f"page-{number:04d}"
