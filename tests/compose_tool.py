"""Finds Compose 2. Version 1, which Debian installs under the same name, can't read our files."""

import shutil
import subprocess
from functools import cache

import pytest


@cache
def compose_command():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            asked = subprocess.run([*command, "version", "--short"], capture_output=True, text=True)
            if asked.returncode == 0 and not asked.stdout.lstrip("v").startswith("1."):
                return command
    pytest.skip("needs Docker Compose 2 or later")
