"""The man pages and completions that are written from the real kpad's help."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

KPAD = Path(os.environ["KPAD"])
WRITER = Path(__file__).resolve().parents[2] / "installer/usage/write_usage.py"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


def output(*command, **settings):
    return subprocess.check_output(command, text=True, **settings)


def options_in(help_text):
    """Read more simply than the writer does, so that the two do not share a mistake."""
    lists = re.findall(r"^  (-\S+)", help_text, re.MULTILINE)
    return {name for names in lists for name in names.split(",")}


class UsageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output(sys.executable, "-B", WRITER, KPAD, cls.folder)
        (cls.folder / "add.cu").touch()
        general = output(KPAD, "--help")
        cls.global_options = options_in(general)
        names = re.findall(
            r"^  ([a-z]+)", general.partition("Subcommands:")[2], re.MULTILINE
        )
        cls.options = {
            name: options_in(output(KPAD, name, "--help")) | cls.global_options
            for name in names
        }

    def page(self, name):
        text = gzip.decompress((self.folder / f"{name}.1.gz").read_bytes()).decode()
        self.assertNotRegex(text, "@[A-Z]+@")
        return text.replace(r"\-", "-")

    def bash(self, line):
        words = shlex.split(line, posix=False) + [""] * line.endswith(" ")
        script = f"""source {BASH_COMPLETION}; source ./kpad
            COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
            COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
            _kpad; printf '%s\\n' "${{COMPREPLY[@]}}"
        """
        return set(output("bash", "-c", script, cwd=self.folder).split())

    def fish(self, line):
        script = "source kpad.fish; complete --do-complete $argv[1]"
        lines = output(
            "fish", "--no-config", "-c", script, line, cwd=self.folder
        ).splitlines()
        return {each.partition("\t")[0] for each in lines}

    def check_completion(self, complete):
        self.assertEqual(complete("kpad "), set(self.options))
        for command, options in self.options.items():
            self.assertEqual(complete(f"kpad {command} -"), options)
        self.assertEqual(complete("kpad --json run --cache "), {"cold", "warm"})
        self.assertEqual(complete("kpad run --device s"), {"sim"})
        self.assertEqual(complete("kpad worker c"), {"compile"})
        self.assertEqual(complete("kpad run a"), {"add.cu"})
        self.assertEqual(complete("kpad run add.cu --csv kpad.f"), {"kpad.fish"})
        self.assertEqual(complete("kpad run --seed "), set())

    def test_the_man_page_has_every_command_and_option(self):
        self.assertIn("--timeout", self.options["run"])
        general, *sections = self.page("kpad").split('.SS "kpad ')
        by_command = {re.match(r"\w+", section)[0]: section for section in sections}
        for command, options in self.options.items():
            listed = re.findall(r"\\fB(-.*?)\\fR", general + by_command[command])
            self.assertEqual(set(listed), options)

    def test_the_man_page_has_descriptions_from_beside_and_below(self):
        page = self.page("kpad")
        self.assertIn("\\fB--cache\\fR \\fIcold|warm\\fR\n\\&L2 at the start", page)
        self.assertIn(
            "\\fB--emit\\fR \\fIptx|sass|cubin\\fR\n\\&Print the compiled code.", page
        )

    def test_the_windows_man_page_has_every_option(self):
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        usage = output(KPAD.with_name("kernelpad"), "--help", env=environment)
        names = re.findall(r"(?<= )--?[a-z-]+", usage)
        self.assertIn("--version", names)
        self.assertLessEqual(set(names), set(self.page("kernelpad").split()))

    @unittest.skipUnless(BASH_COMPLETION.exists(), "bash-completion is not installed")
    def test_bash(self):
        self.check_completion(self.bash)

    @unittest.skipUnless(shutil.which("fish"), "fish is not installed")
    def test_fish(self):
        self.check_completion(self.fish)

    def test_zsh_has_every_command_and_option(self):
        script = (self.folder / "_kpad").read_text()
        cases = dict(
            re.findall(r"^  (\w+)\)\n(.*?);;", script, re.MULTILINE | re.DOTALL)
        )
        for command, options in self.options.items():
            self.assertIn(f"'{command}:", script)
            self.assertEqual(
                set(re.findall(r"'\*?(-[\w-]+)\[", cases[command])), options
            )


if __name__ == "__main__":
    unittest.main()
