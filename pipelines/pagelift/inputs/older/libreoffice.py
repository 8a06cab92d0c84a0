"""Run LibreOffice on one file: in a profile of its own, for a limited time, and with no macro or link."""

from __future__ import annotations

import glob
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from pagelift.config.settings import Limits
from pagelift.inputs.containers import format_of
from pagelift.records.errors import InputError, UnavailableError
from pagelift.system import janitor
from pagelift.system.processes import kill_with_descendants

_USUAL_PLACES = (
    "/snap/bin/libreoffice",
    "/var/lib/snapd/snap/bin/libreoffice",
    "/opt/libreoffice*/program/soffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files*\LibreOffice*\program\soffice.exe",
)
_INSTALL = {
    "win32": "winget install TheDocumentFoundation.LibreOffice",
    "darwin": "brew install --cask libreoffice",
}
_INSTALL_ON_LINUX = "sudo apt install libreoffice-writer libreoffice-impress libreoffice-calc"
_LIBRARIES = {"writer": "*swlo.*", "impress": "*sdlo.*", "calc": "*sclo.*"}  # each component's main one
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
_TAGGED = '{"UseTaggedPDF": {"type": "boolean", "value": "true"}}'


class Filter(NamedTuple):
    name: str  # LibreOffice's
    component: Literal["writer", "impress", "calc"]

    @property
    def target(self) -> str:
        return {"writer": "docx", "impress": "pptx", "calc": "xlsx"}[self.component]


# The import filter is forced to the format that we detected, so that LibreOffice can't guess another.
FILTERS = {
    "doc": Filter("MS Word 97", "writer"),
    "rtf": Filter("Rich Text Format", "writer"),
    "odt": Filter("writer8", "writer"),
    "ppt": Filter("MS PowerPoint 97", "impress"),
    "odp": Filter("impress8", "impress"),
    "ods": Filter("calc8", "calc"),
    # These are only printed, for the format `pdf`.
    "docx": Filter("MS Word 2007 XML", "writer"),
    "pptx": Filter("Impress MS PowerPoint 2007 XML", "impress"),
    "xlsx": Filter("Calc MS Excel 2007 XML", "calc"),
    "xls": Filter("MS Excel 97", "calc"),
}


def program() -> Path | None:
    places = (path for pattern in _USUAL_PLACES for path in sorted(glob.glob(pattern), reverse=True))  # noqa: PTH207
    found = next(filter(None, map(shutil.which, chain(("soffice", "libreoffice"), places))), None)
    return Path(found) if found else None


def obstacle(component: str | None = None) -> str | None:
    """Why LibreOffice, or this component of it, can't be used, with the command that installs it."""
    install = _INSTALL.get(sys.platform, _INSTALL_ON_LINUX)
    if not (found := program()):
        return f"LibreOffice is not installed; run: {install}"
    # Debian has a package for each component. Elsewhere the program may be a script, with no library beside it.
    folder = found.resolve().parent
    if component and (folder / "sofficerc").exists() and not any(folder.glob(_LIBRARIES[component])):
        return f"LibreOffice lacks its component {component.title()}; run: {install}"
    return None


def convert(source: Path, limits: Limits, to_pdf: bool = False) -> bytes:
    """Convert a file with LibreOffice to DOCX, PPTX or XLSX, or with `to_pdf` to a PDF."""
    from pagelift.inputs.older.copies import frozen_copy  # its libraries are imported only when needed

    file_format = format_of(source) or ""
    kind = FILTERS[file_format]
    if cause := obstacle(kind.component):
        raise UnavailableError(cause)
    content, suffix = frozen_copy(source.read_bytes(), file_format, limits), "pdf" if to_pdf else kind.target
    with tempfile.TemporaryDirectory(dir=_working_folder(), ignore_cleanup_errors=True) as name:
        folder = Path(name)
        _write_profile(folder / "profile")
        # As a copy, it has no neighbours to link to, no name that looks like a flag, and gets no lock file beside it.
        (copy := folder / "document").write_bytes(content)
        target = f"pdf:{kind.component}_pdf_Export:{_TAGGED}" if to_pdf else suffix
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        arguments = [profile, "--headless", "--norestore", f"--infilter={kind.name}", "--convert-to", target]
        _run([*arguments, "--outdir", name, str(copy)], name, limits.conversion_time)
        # It exits with 0 even where it fails, so only the result tells.
        if not (result := copy.with_suffix(f".{suffix}")).exists():
            raise InputError("LibreOffice can't open it: it is damaged, or has a password")
        return result.read_bytes()


def _working_folder() -> Path:
    """Return a private folder that LibreOffice can access.

    A snap sees neither the temporary folder nor hidden ones.
    """
    if "snap" not in (program() or Path()).parts:
        return janitor.private_folder()
    (common := Path.home() / "snap" / "libreoffice" / "common").mkdir(parents=True, exist_ok=True)
    return janitor.private_folder(common)


def _run(arguments: list[str], folder: str, seconds: float) -> None:
    quiet, environment = subprocess.DEVNULL, {**os.environ, "TMPDIR": folder}
    with subprocess.Popen(
        [str(program()), *arguments], stdin=quiet, stdout=quiet, stderr=quiet, env=environment
    ) as process:
        janitor.watch(process.pid)
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            kill_with_descendants(process.pid)
            raise InputError(
                f"LibreOffice took more than {seconds:g} s; allow more with --set limits.conversion_time="
            ) from None
        finally:
            janitor.watch(None)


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
