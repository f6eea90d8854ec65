"""What the README and the metadata promise on platforms that are not at hand, by their documented behaviour."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
COMMANDS = (ROOT / "README.md").read_text("utf-8").split("```text\n")[1].split("```")[0].splitlines()


def test_the_readmes_commands_suit_powershell_5_and_a_managed_python():
    """The first has no &&, and the second refuses pip anywhere but in an environment or a folder of its own."""
    assert len(COMMANDS) == 2
    for command in COMMANDS:
        install, run = command.split("; ")
        assert install == "python3 -m pip install -qU --target .tools uv"
        assert run.startswith(".tools/bin/uv run ")
        assert "&&" not in run
    assert "pytest" in COMMANDS[1]


@pytest.mark.parametrize(("machine", "allowed"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_a_numba_that_has_wheels(machine, allowed):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    mac = {"sys_platform": "darwin", "platform_machine": machine, "python_version": "3.13"}
    binding = [
        one for one in map(Requirement, listed) if one.name == "numba" and (not one.marker or one.marker.evaluate(mac))
    ]
    assert all("0.62.1" in one.specifier for one in binding)
    assert all("0.63.0" in one.specifier for one in binding) == allowed
