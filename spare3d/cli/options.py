"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from spare3d.paths import parse_local_path

type Callback = Callable[..., Any]
type Decorator = Callable[[Callback], Callback]


class LocalPath(click.Path):
    """A path parameter that refuses URLs."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        parameter_name = param.opts[0] if param else "the argument"
        return super().convert(parse_local_path(value, parameter_name), param, ctx)


PATH = LocalPath(path_type=Path)

release = click.argument("release", type=PATH)
out = click.argument("out", type=PATH)
jobs = click.option("--jobs", type=int, metavar="J", help="Worker processes.  [default: all cores]")
cache = click.option(
    "--cache",
    type=PATH,
    metavar="DIR",
    envvar="SPARE3D_CACHE",
    help="Where STEP files' meshes are kept.  [default: your user cache, or $SPARE3D_CACHE]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")


def setting(name: str, metavar: str, text: str, default: object) -> Decorator:
    """An option that is None unless typed, so that a settings file or the default decides."""
    return click.option(f"--{name}", metavar=metavar, help=f"{text}  [default: {default}]")


def several(name: str, metavar: str, text: str, default: object, *aliases: str) -> Decorator:
    """A list, with commas between. Given again, it grows."""
    return click.option(
        f"--{name}",
        *aliases,
        multiple=True,
        metavar=metavar,
        callback=lambda context, option, given: ",".join(given) if given else None,
        help=f"{text}  [default: {default}]",
    )


def once(name: str, **details: Any) -> Decorator:
    """An option that people expect to add up, but does not. The last would silently win."""

    def only(context: click.Context, option: click.Parameter, given: tuple[Any, ...]) -> Any:
        if len(set(given)) > 1:
            raise click.BadParameter(f"it takes one, but has {given[0]} and {given[1]}")
        return given[0] if given else None

    return click.option(f"--{name}", multiple=True, callback=only, **details)


def profile(default: str) -> Decorator:
    return setting(
        "profile", "paper|hard", "The paper's rules, or ones with no blind shortcut.", default
    )


def sources(purpose: str) -> Decorator:
    return click.option(
        "--solids",
        multiple=True,
        metavar="SOURCE",
        callback=lambda context, option, given: given or None,
        help=f"{purpose}csg, csg:parts, csg:blocks; or STEP files, archives or programs, by their"
        " path. Given again, it mixes them equally.  [default: csg]",
    )


solids = once("solids", type=PATH, help="Where the release's STEP files now are.")
size = setting("size", "PX", "The side of each image.", 200)


def style(default: str) -> Decorator:
    return setting(
        "style", "paper|drafting", "Hidden lines in red, or thin and dashed as in ISO 128.", default
    )


def projection(text: str) -> Decorator:
    return click.option("--projection", metavar="third-angle|first-angle", help=text)


def look(command: Callback) -> Callback:
    """How a release's questions are shown to a model, as `export` takes it."""
    sides = "The side of each drawing.  [default: the release's; for language models, 448]"
    for option in (
        projection("Make that image a sheet with dimensions, in this projection."),
        click.option("--composite", is_flag=True, help="Give each prompt one image, not several."),
        click.option("--size", type=int, metavar="PX", help=sides),
        style("the release's"),
    ):
        command = option(command)
    return command


difficulty = setting("difficulty", "LOW:HIGH", "Keep only choice questions in this range.", "0:1")
primitives = setting(
    "primitives",
    "LOW:HIGH",
    "Features of a random solid: up to 12 for csg, 20 for parts and 150 for blocks.",
    "3:5, 4:8 and 6:12",
)
hold_out = several("hold-out", "A,B", "Features of csg:parts that only tests show.", "none")


def limits(command: Callback) -> Callback:
    for option in (
        setting("max-triangles", "N", "Skip a STEP file with a larger mesh.", 1_000_000),
        setting("max-memory-mb", "MB", "Skip a STEP file that needs more memory.", 4096),
        setting("max-seconds", "S", "Skip a STEP file that needs more CPU time.", 120),
        setting("max-file-mb", "MB", "Skip a larger STEP file.", 50),
    ):
        command = option(command)
    return command


def typed(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def echo_counts(what: str, counts: dict[str, dict[str, int]]) -> None:
    from tabulate import tabulate

    click.echo(tabulate([{what: name, **each} for name, each in counts.items()], "keys", "plain"))
