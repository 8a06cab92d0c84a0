import pytest

from pagelift.config.flags import flag_layers
from pagelift.config.load import dump_settings, load_settings
from pagelift.config.values import PageSelection
from pagelift.records.errors import ConfigError
from tests.helpers import WINDOWS, run, text_png

YAML = "# réglages\nocr: never\nstages:\n  det:\n    threshold: 0.4\n"


@pytest.fixture
def load(tmp_path):
    def load(content, **flags):
        (tmp_path / "p.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(
            tmp_path / "p.yaml",
            flag_layers(flags.get("stages", {}), flags.get("plain", {}), flags.get("set", [])),
        )

    return load


@pytest.mark.parametrize("preset", ["default", "paddle"])
def test_printed_settings_load_again(preset, load):
    settings = load_settings(
        preset, flag_layers({"shape": ["det=1x3x32x32:1x3x64x64:1x3x640x640"]}, {"lang": "no"}, [])
    )
    assert load(dump_settings(settings)) == settings


def test_a_flag_beats_the_environment_which_beats_the_yaml(load, monkeypatch, tmp_path):
    assert load("cache_dir: yaml").cache == tmp_path / "yaml"
    monkeypatch.setenv("PAGELIFT_CACHE_DIR", str(tmp_path / "env"))
    assert load("cache_dir: yaml").cache == tmp_path / "env"
    assert load("cache_dir: yaml", plain={"cache_dir": tmp_path / "flag"}).cache == tmp_path / "flag"


def test_a_backend_flag_for_all_beats_the_yaml_but_not_a_flag_for_one(load):
    settings = load("stages: {det: {backend: paddle}}", stages={"backend": ["rec=paddle", "openvino"]})
    assert [settings.backend_of(stage) for stage in ("det", "rec", "table")] == [
        "openvino",
        "paddle",
        "openvino",
    ]


@pytest.mark.parametrize(
    "content",
    [
        *(YAML.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        YAML.replace("\n", "\r\n"),
        YAML.replace("  ", "\xa0\xa0"),
        YAML.replace("\n", "\t\n"),
        f"---\n{YAML}...\n",
    ],
)
def test_yaml_as_people_save_it(content, load):
    assert load(content) == load(YAML)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stages: {det: {treshold: 1}}", "stages.det.treshold: unknown key; did you mean 'threshold'"),
        ("stages: {dett: {}}", "did you mean 'det'"),
        ("backend: openvno", "backend: 'openvno' is not valid; did you mean 'openvino'"),
        ("stages: {det: {threshold: 7}}", "stages.det.threshold: .* less than or equal to 1"),
        ("stages: {det: {shape: {min: [1, 3, 2000, 32]}}}", "min ≤ opt ≤ max"),
        ("lang: xx", "not a known language"),
        ("ocr: auto\nocr: never", "line 2: duplicate key 'ocr'"),
        ("stages:\n\tdet: {}", "line 2: .* tab"),
        ('models_dir: "C:\\new\\table"', "single quotes"),
        pytest.param(
            "models_dir: C:\\models",
            "Windows path",
            marks=pytest.mark.skipif(WINDOWS, reason="on Windows, this path is right"),
        ),
        ("ocr:never", "space after each colon"),
        (YAML.encode("latin-1"), "not UTF-8"),
        ("#" * 2_000_000, "larger than 1 MB"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(20)),
            "aliases",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_file_is_named_with_its_cause(content, message, load):
    with pytest.raises(ConfigError, match=rf"p\.yaml.*{message}"):
        load(content)


def test_the_limit_on_yaml_can_be_raised(load):
    assert load("#" * 2_000_000 + "\nocr: never", set=["limits.yaml_size=3MB"]).ocr == "never"


def test_page_lists():
    assert PageSelection("1-3, 7,10-,2").among(11) == [1, 2, 3, 7, 10, 11]


@pytest.mark.parametrize("text", ["", "0", "3-1", "a", "1,,2", "-"])
def test_wrong_page_lists(text):
    with pytest.raises(ConfigError, match="--pages"):
        PageSelection(text)


def test_a_path_with_accents_works_under_an_ascii_locale(tmp_path, models_with):
    models_with("PP-OCRv6_small_det", "PP-OCRv6_small_rec").rename(tmp_path / "modèles")
    (tmp_path / "a.yaml").write_text("models_dir: modèles\ncache_dir: café\n", encoding="utf-8")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PAGELIFT_MODELS_DIR": None}
    env["PAGELIFT_CACHE_DIR"] = None
    assert (
        "Ferry"
        in run("parse", text_png(tmp_path / "a.png", "Ferry"), "-c", tmp_path / "a.yaml", env=env).stdout
    )
    assert "café" in run("config", "-c", tmp_path / "a.yaml", env=env).stdout
