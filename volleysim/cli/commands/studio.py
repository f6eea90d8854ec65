import threading
from importlib.util import find_spec
from typing import Annotated

from cyclopts import Parameter

from volleysim.cli import inputs, terminal
from volleysim.cli.options import COUNT, Settings
from volleysim.core.checks import whole
from volleysim.files.errors import InputError
from volleysim.files.paths import as_path
from volleysim.registry import GAMES


def studio(
    game: Annotated[str | None, Parameter(help="A game or a rules file. The page can switch to another.")] = None,
    /,
    *,
    settings: Settings = None,
    port: Annotated[
        int | None, COUNT, Parameter(help="By default 8642 or, if that is taken, any free one. So is 0.")
    ] = None,
    no_browser: Annotated[bool, Parameter(help="Only print the page's address.")] = False,
    folder: Annotated[
        str | None, Parameter(metavar="FOLDER", help="Where your work is kept. By default with your programs' data.")
    ] = None,
) -> None:
    """Balance a game in the browser: change a rule, and see what it does.

    For example:
      volleysim studio
      volleysim studio championship
      volleysim studio house.toml --folder variants
    """
    if find_spec("nicegui") is None:
        advice = 'In your copy of volleysim, run: pip install ".[studio]"'
        raise InputError("the studio needs NiceGUI, which is not installed.", advice=advice)

    import webbrowser

    from platformdirs import user_data_path

    if game is None and settings:
        raise InputError("--set changes one game's rules. Name the game, as in volleysim studio trolley --set ….")
    number = None if port is None else whole("--port", port, 0, 65535)
    own = [] if game is None else [inputs.game_of(game, settings)]
    root = user_data_path("volleysim") / "variants" if folder is None else as_path(folder).absolute()
    if root.is_file():
        raise InputError(f"--folder {folder} is a file, not a folder.")

    from volleysim.studio.server import serve

    def ready(address: str, for_the_browser: str) -> None:
        terminal.say(f"The studio is at {address}\nYour work is kept in {root}\nPress Ctrl-C to stop it.")
        if not no_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(for_the_browser,), daemon=True).start()

    serve([*own, *map(inputs.game_of, GAMES)], root, number, ready)
