"""Every parameter that takes a local path refuses a URL, and writes nothing."""

import inspect
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import spare3d
from spare3d import Spare3dError
from spare3d.cli import spare3d as root_command
from spare3d.paths import parse_local_path

URL = "memory://bucket/x.svg"
MESSAGE = f"must be a local path, not the URL {URL}"
BOX = {"base": {"kind": "box", "size": [80, 50, 20]}}
TASK = "isometric-to-pose"
# What a function needs to reach the point where it uses its paths.
EXTRA_ARGUMENTS = {
    "verify": {"deep": True},
    "export": {"format": "views"},
    "download_abc": {"index": "no-address"},  # so that a failure of this test downloads nothing
    "inspect": {"port": 0},
}


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(directory := tmp_path_factory.mktemp("working-directory"))
    yield
    assert not list(directory.iterdir())


def list_path_parameters():
    """Yield the name of each public callable with that of each parameter annotated as a path."""
    for name in spare3d.__all__:
        function = getattr(spare3d, name)
        if inspect.isfunction(function) or function is spare3d.Release:
            for parameter in inspect.signature(function).parameters.values():
                if "Path" in str(parameter.annotation):
                    yield name, parameter.name


def list_cli_path_parameters(command=root_command):
    for subcommand in getattr(command, "commands", {}).values():
        yield from list_cli_path_parameters(subcommand)
    yield from (parameter for parameter in command.params if isinstance(parameter.type, click.Path))


@pytest.mark.parametrize(
    "url",
    [
        *("s3://bucket/x", "GS://bucket", "hf://datasets/a/b", "file:///tmp/x"),
        *("git+ssh://host/x", "simplecache::s3://bucket/x"),
    ],
)
def test_a_url_is_refused_even_after_path_has_collapsed_it(url):
    for value in (url, f" {url}", Path(url), str(Path(url))):
        with pytest.raises(Spare3dError, match="out must be a local path, not the URL"):
            parse_local_path(value, "out")


@pytest.mark.parametrize("name", ["a:b", "12:30/x", "a/s3://b", "/s3:/b", "./s3:/b", "c:/x", "."])
def test_a_local_name_with_a_colon_is_accepted_twice(name):
    path = parse_local_path(parse_local_path(name, "out"), "out")
    assert path.absolute() == Path(name).absolute()


@pytest.mark.parametrize(("function_name", "parameter_name"), list(list_path_parameters()))
def test_each_function_refuses_a_url(release, tmp_path, function_name, parameter_name):
    (program_path := tmp_path / "box.json").write_text(spare3d.Program.of(**BOX).model_dump_json())
    valid_arguments = {
        **{"release": release, "out": tmp_path / "out.svg", "solid": program_path, "task": TASK},
        **{"truth": release.files[0].path, "submission": program_path, "folder": tmp_path},
        **{"predictions": {}, "runs": {"run": {}}, "challenge": tmp_path, "model": str(tmp_path)},
        **{"part": 1, "parts": 1},
    }
    function = getattr(spare3d, function_name)
    arguments = {
        name: valid_arguments.get(name)
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD
    }
    with pytest.raises(Spare3dError, match=MESSAGE):
        function(**arguments | EXTRA_ARGUMENTS.get(function_name, {}) | {parameter_name: URL})


def test_each_path_on_the_command_line_refuses_a_url():
    parameters = list(list_cli_path_parameters())
    assert len(parameters) > 30
    for parameter in parameters:
        with pytest.raises(Spare3dError, match=MESSAGE):
            parameter.type.convert(URL, parameter, None)


@pytest.mark.parametrize("setting", ["solids", "tasks", "cache"])
def test_a_build_setting_refuses_a_url(tmp_path, setting):
    (config_path := tmp_path / "config.toml").write_text(f'{setting} = "{URL}"')
    for options in ([f"--{setting}", URL], ["--config", str(config_path)]):
        result = CliRunner().invoke(root_command, ["build", "out", *options])
        assert MESSAGE in str(result.exception)


def test_a_sheet_is_not_saved_to_a_url():
    with pytest.raises(Spare3dError, match=MESSAGE):
        spare3d.draw_sheet(BOX).save(URL)


def test_the_cache_variable_refuses_a_url(tmp_path, monkeypatch):
    (tmp_path / "box.json").write_text(spare3d.Program.of(**BOX).model_dump_json())
    monkeypatch.setenv("SPARE3D_CACHE", URL)
    with pytest.raises(Spare3dError, match=MESSAGE):
        spare3d.build(tmp_path / "out", solids=tmp_path / "box.json")
