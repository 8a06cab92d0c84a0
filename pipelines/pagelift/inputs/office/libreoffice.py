"""Run LibreOffice on one file: in a profile of its own, for a limited time, and with no macro or link."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pagelift.inputs.office.content import Filter
from pagelift.records.errors import InputError, UnavailableError
from pagelift.system.processes import kill_with_descendants

_USUAL_PLACES = (r"C:\Program Files\LibreOffice\program", "/Applications/LibreOffice.app/Contents/MacOS")
_INSTALL = {
    "win32": "winget install TheDocumentFoundation.LibreOffice",
    "darwin": "brew install --cask libreoffice",
}
_INSTALL_ON_LINUX = "sudo apt install libreoffice-writer libreoffice-impress"
_LIBRARIES = {"writer": "*swlo.*", "impress": "*sdlo.*"}  # each component's main one
_SETTINGS = {
    "Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "DisableActiveContent": "true",
        "BlockUntrustedRefererLinks": "true",
    },
    "Writer/Content/Update": {"Link": "2", "Field": "false", "Chart": "false"},  # 2 is never
}
# The entries of its configuration that open web addresses, FTP and network shares.
_NETWORK_PROVIDERS = ("3", "4", "4a", "12", "12a", "12b", "6", "43", "999")
_PROVIDER_LIST = (
    "/org.openoffice.ucb.Configuration/ContentProviders/*['Local']/SecondaryKeys/*['Office']/ProviderData"
)
_EXPORT = {"UseTaggedPDF": True, "ExportBookmarks": True, "ExportNotes": True, "IsSkipEmptyPages": True}


def program() -> Path | None:
    found = shutil.which("soffice") or shutil.which("soffice", path=os.pathsep.join(_USUAL_PLACES))
    return Path(found).resolve() if found else None


def obstacle(component: str | None = None) -> str | None:
    """Why LibreOffice, or this component of it, can't be used, with the command that installs it."""
    install = _INSTALL.get(sys.platform, _INSTALL_ON_LINUX)
    if not (found := program()):
        return f"LibreOffice is not installed; run: {install}"
    # Debian has a package for each component. Elsewhere the program may be a script, with no library beside it.
    is_in_parts = (found.parent / "sofficerc").exists()
    if component and is_in_parts and not any(found.parent.glob(_LIBRARIES[component])):
        return f"LibreOffice lacks its component {component.title()}; run: {install}"
    return None


def convert(source: Path, kind: Filter, target: Path, seconds: float) -> None:
    """It exits with 0 even where it fails, so only the PDF tells."""
    from pagelift.inputs.office.links import copy_without_links  # lxml is imported only when needed

    if cause := obstacle(kind.component):
        raise UnavailableError(cause)
    with tempfile.TemporaryDirectory(dir=target.parent, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        _write_profile(folder / "profile")
        # As a copy, it has no neighbours to link to, no name that looks like a flag, and gets no lock file beside it.
        copy_without_links(source, kind, copy := folder / "document")
        options = json.dumps(
            {key: {"type": "boolean", "value": str(value).lower()} for key, value in _EXPORT.items()}
        )
        command = [
            *(
                str(program()),
                f"-env:UserInstallation={(folder / 'profile').as_uri()}",
                "--headless",
                "--norestore",
            ),
            *(f"--infilter={kind.name}", "--convert-to", f"pdf:{kind.component}_pdf_Export:{options}"),
            *("--outdir", str(folder), str(copy)),
        ]
        quiet, environment = subprocess.DEVNULL, {**os.environ, "TMPDIR": name}
        with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment) as process:
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                kill_with_descendants(process.pid)
                raise InputError(
                    f"LibreOffice took more than {seconds:g} s; allow more with --set limits.conversion_time="
                ) from None
        if not (pdf := copy.with_suffix(".pdf")).exists():
            raise InputError("LibreOffice can't open it: it is damaged, or has a password")
        pdf.replace(target)


def _write_profile(profile: Path) -> None:
    items = [
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in _SETTINGS.items()
        for name, value in values.items()
    ]
    for number in _NETWORK_PROVIDERS:
        items.append(
            f'<item oor:path="{_PROVIDER_LIST}"><node oor:name="Provider{number}" oor:op="remove"/></item>'
        )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{"".join(items)}</oor:items>',
        encoding="utf-8",
    )
