"""The check of the layers, on small trees that break them."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).parents[2] / ".ci/check_layers.py"


def check(folders, more_files=()):
    """Each folder has a.h, and is given as (what it declares, what that header includes)."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for folder, (uses, includes) in folders.items():
            (root / folder).mkdir(parents=True, exist_ok=True)
            if uses is not None:
                call = f"kernelpad_folder(\n  USES {uses}\n  MOC)\n"
                (root / folder / "CMakeLists.txt").write_text(call)
            lines = [f'#include "{each}/a.h"\n' for each in includes.split()]
            (root / folder / "a.h").write_text("".join(lines))
        for path, text in more_files:
            (root / path).write_text(text)
        done = subprocess.run(
            [sys.executable, CHECK, root], capture_output=True, text=True
        )
    assert done.returncode == (1 if done.stdout else 0), done.stderr
    return done.stdout


def using(folders):
    return folders, folders


class LayersTest(unittest.TestCase):
    def test_passes_what_is_declared(self):
        self.assertEqual(
            check({"core/base": using(""), "core/model": using("core/base")}), ""
        )

    def test_refuses_an_include_that_is_only_reached(self):
        tree = {
            "core/base": using(""),
            "core/model": using("core/base"),
            "core/ipc": ("core/model", "core/model core/base"),
        }
        self.assertIn("core/ipc does not use core/base", check(tree))

    def test_refuses_a_relative_include(self):
        tree = {"core/base": using(""), "core/model": ("", "../base")}
        self.assertIn("not a path from the root", check(tree))

    def test_refuses_a_circle(self):
        self.assertIn(
            "circle", check({"core/a": using("core/b"), "core/b": using("core/a")})
        )

    def test_refuses_a_folder_with_no_target(self):
        self.assertIn("no kernelpad_folder()", check({"core/a": (None, "")}))

    def test_refuses_an_idle_declaration(self):
        self.assertIn(
            "includes nothing", check({"core/a": using(""), "core/b": ("core/a", "")})
        )

    def test_keeps_the_engine_out_of_the_window(self):
        tree = {
            "core/engine/gpu": using(""),
            "core/jobs": using("core/engine/gpu"),
            "ui/state": using("core/jobs"),
        }
        self.assertIn("ui/state reaches core/engine/gpu", check(tree))

    def test_keeps_panes_apart(self):
        tree = {"ui/panes/a": using(""), "ui/panes/b": using("ui/panes/a")}
        self.assertIn("each pane stands alone", check(tree))

    def test_counts_the_users_of_a_header(self):
        tree = {"ui/state": using(""), "ui/shell": using("ui/state")}
        users = [(f"ui/shell/{n}.cpp", '#include "ui/state/a.h"') for n in range(12)]
        self.assertEqual(check(tree, users[:11]), "")
        self.assertIn("13 users", check(tree, users))


if __name__ == "__main__":
    unittest.main()
