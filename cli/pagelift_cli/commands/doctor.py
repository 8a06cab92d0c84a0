"""The `doctor` command."""

from __future__ import annotations

import json

from pagelift.config.settings import Settings
from pagelift.config.values import show_size
from pagelift.inference.doctor import examine
from pagelift.inputs.older import libreoffice
from pagelift_cli.tables import print_table

# With the component of LibreOffice that each needs.
_INPUTS = {
    "PDF, images, EPUB": None,
    "DOCX, PPTX, XLSX, XLS, HTML, EML": None,
    "DOC, ODT, RTF": "writer",
    "PPT, ODP": "impress",
    "ODS": "calc",
}


def show_doctor(settings: Settings, as_json: bool) -> None:
    causes = {name: component and libreoffice.obstacle(component) for name, component in _INPUTS.items()}
    found = examine(settings)
    found["inputs"] = {name: {"usable": not cause, "cause": cause} for name, cause in causes.items()}
    if as_json:
        print(json.dumps(found, indent=2))
        return
    devices = found["devices"]
    gpus = [[f"gpu:{gpu['index']}", f"{gpu['name']}, driver {gpu['driver']}"] for gpu in devices["gpus"]]
    sections = {
        "Devices": [
            ["cpu", f"{devices['cores']} cores, {show_size(devices['memory'])} of memory free"],
            *(gpus or [["gpu", "none found"]]),
        ],
        "Inputs": [[name, f"no: {cause}" if cause else "yes"] for name, cause in causes.items()],
        "Runtimes": [[name, version or "not installed"] for name, version in found["runtimes"].items()],
        "Backends": [
            [backend, device, "yes" if state["usable"] else f"no: {state['cause']}"]
            for backend, states in found["backends"].items()
            for device, state in states.items()
        ],
        "Models, and the backends that can run them": [
            [model["name"], ", ".join(model["backends"]) or "none"] for model in found["models"]
        ]
        or [["none yet; born-digital PDFs need none, and `pagelift models pull` gets those for scans"]],
        "Problems": [[line] for p in found["problems"] for line in (p["problem"], f"  fix: {p['fix']}")]
        or [["none"]],
    }
    print(f"pagelift {found['pagelift']}, Python {found['python']}")
    for title, rows in sections.items():
        print(f"\n{title}")
        print_table(rows, indent="  ")
