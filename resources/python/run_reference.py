"""Calls the function that an expect line names, and saves what it returns.

Its argument is the folder that has task.json, where it leaves outcome.json. The function runs
in a child process. The parent ends all that the child started, once that is done or standard
input closes. It must work with Python 3.8.
"""

from __future__ import annotations

import contextlib
import faulthandler
import hashlib
import importlib.machinery
import importlib.util
import json
import math
import os
import select
import shutil
import signal
import stat
import sys
import sysconfig
import traceback
from types import CodeType
from typing import Any, NoReturn, Sequence

MOST_HASHED_BYTES = 4 << 20
MOST_FRAMES = 12
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
FRACTION_BITS = {"bfloat16": 7, "float16": 10, "float32": 23, "float64": 52}


class Unusable(Exception):
    """Its text ends a sentence that starts with the function's name."""


def state_of(path: str, by_contents: bool) -> str:
    """As core/storage/reference_cache.cpp works it out."""
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    if not stat.S_ISREG(status.st_mode):
        return "absent"
    if by_contents and status.st_size <= MOST_HASHED_BYTES:
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return "sha256 " + hashlib.sha256(file.read()).hexdigest()
    return f"stamp {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class FileWatch:
    """Notes each file that the result may depend on, as it is before it is first read."""

    def __init__(self) -> None:
        self.states: dict[str, str] = {}
        self.written: set[str] = set()
        folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
        self.libraries = tuple(os.path.join(folder, "") for folder in folders)

    def start(self) -> None:
        sys.addaudithook(self.hear)
        sys.meta_path.insert(0, self)
        usual = importlib.machinery.SourceFileLoader.get_code

        # A .pyc file misses an edit that keeps the size and falls within the same second.
        def get_code(loader: Any, name: str) -> CodeType | None:
            if not self.is_local(loader.path):
                return usual(loader, name)
            code: CodeType = loader.source_to_code(
                loader.get_data(loader.path), loader.path
            )
            return code

        setattr(importlib.machinery.SourceFileLoader, "get_code", get_code)

    def is_local(self, path: str) -> bool:
        installed = "/site-packages/" in path or "/dist-packages/" in path
        return not installed and not path.startswith(
            (*self.libraries, "/proc/", "/sys/")
        )

    def note(self, path: str) -> None:
        if path not in self.states and path != __file__:
            self.states[path] = ""  # since working out its state opens it
            self.states[path] = state_of(path, self.is_local(path))

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        with contextlib.suppress(OSError, ValueError):
            path = os.path.join(os.getcwd(), os.fsdecode(arguments[0]))
            if arguments[2] & (os.O_TRUNC | os.O_APPEND | os.O_EXCL):
                self.written.add(path)
            elif self.is_local(path):
                self.note(path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> None:
        """Finds nothing. A module that is added in one of these places may change the result."""
        for folder in list(path or sys.path):
            stem = os.path.abspath(os.path.join(folder, name.rpartition(".")[2]))
            if self.is_local(stem) and not folder.endswith(".zip"):
                self.note(stem + ".py")
                self.note(os.path.join(stem, "__init__.py"))

    def finish(self) -> dict[str, str]:
        for module in list(sys.modules.values()):
            # Asking a lazy module for an attribute could load it.
            with contextlib.suppress(AttributeError):
                path = object.__getattribute__(module, "__dict__").get("__file__")
                if isinstance(path, str):
                    self.note(os.path.abspath(path))
        states = dict(self.states)
        return {
            path: state for path, state in states.items() if path not in self.written
        }


def module_name(path: str) -> str:
    """A file in a package may import its neighbours by relative names."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(
        folder
    ):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    if folder not in sys.path:
        sys.path.insert(1, folder)
    return name + "_reference" if name in sys.modules else name


def find_function(path: str, name: str) -> Any:
    stem = module_name(path)
    loader = importlib.machinery.SourceFileLoader(stem, path)
    spec = importlib.util.spec_from_file_location(stem, path, loader=loader)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[stem] = module
    loader.exec_module(module)
    if callable(getattr(module, name, None)):
        return getattr(module, name)
    own = [
        key
        for key, value in vars(module).items()
        if getattr(value, "__module__", "") == stem
    ]
    raise Unusable(
        f"is no function. The file has {', '.join(own[:12]) if own else 'none of its own'}."
    )


def without_tensors(value: Any, types: set[str]) -> Any:
    """Adds each tensor's own type to `types`, since NumPy lacks some of them."""
    torch = sys.modules.get("torch")
    if torch is None or not hasattr(torch, "Tensor"):
        return value
    if isinstance(value, (list, tuple)):
        return [without_tensors(item, types) for item in value]
    if not isinstance(value, torch.Tensor):
        return value
    types.add(str(value.dtype).replace("torch.", ""))
    tensor = value.detach().cpu()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()
    return tensor.resolve_conj().resolve_neg().numpy()


def as_array(numpy: Any, value: Any, types: set[str]) -> Any:
    if value is None:
        raise Unusable("returned None. It must return the wanted values.")
    if numpy.ma.is_masked(value):
        raise Unusable(
            "returned an array with masked elements. Give them values with .filled()."
        )
    try:
        array = numpy.asarray(without_tensors(value, types))
    except (TypeError, ValueError, RuntimeError, NotImplementedError) as error:
        raise Unusable(f"returned what cannot be made an array: {error}") from None
    if array.dtype.hasobject or array.dtype.kind not in "biufcV":
        kind = (
            f"items of type {array.dtype.name}"
            if array.ndim
            else "a " + type(value).__name__
        )
        raise Unusable(
            f"returned {kind}, and not numbers. "
            "It must return an array, a tensor, a list of numbers or a number."
        )
    types.add(array.dtype.name)
    # The floats that JAX and others add to NumPy.
    return (
        array.astype("f4")
        if array.dtype.name.startswith(("bfloat", "float8"))
        else array
    )


def shape_in(numpy: Any, path: str) -> tuple[int, ...]:
    with open(path, "rb") as file:
        numpy.lib.format.read_magic(file)
        return tuple(numpy.lib.format.read_array_header_1_0(file)[0])


def fit_to_buffer(numpy: Any, array: Any, task: dict[str, Any]) -> Any:
    """Only as far as Kernelpad's loader, which has the last word, cannot do it."""
    name, wanted = task["buffer"], task["type"]
    if array.dtype.kind == "b":
        array = array.astype("u1")
    if not wanted or array.dtype.kind in "cV":
        return array
    shape = shape_in(numpy, task["header"])
    if array.size != math.prod(shape):
        given = f"the shape {array.shape}" if array.ndim else "one number"
        raise Unusable(f"returned {given}, and {name} has the shape {shape}.")
    if "int" not in wanted:
        return array if array.dtype.char in "efd" else array.astype("f8")
    if array.dtype.kind == "f":
        raise Unusable(
            f"returned {array.dtype}, and {name} holds {wanted}. "
            f"If the values are whole, return them with .astype(numpy.{wanted})."
        )
    return array


def describe(error: BaseException, watch: FileWatch) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and not frame.filename.startswith("<frozen")
    ]
    places = [(frame.filename, frame.lineno) for frame in frames]
    text = "".join(traceback.format_exception_only(type(error), error)).rstrip()
    gist = text.partition("\n")[0]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
        gist = f"{type(error).__name__}: {error.msg}"
    own = [
        place
        for place in places
        if watch.is_local(place[0]) and os.path.isfile(place[0])
    ]
    where = f" on line {own[-1][1]} of {os.path.basename(own[-1][0])}" if own else ""
    lines = [f"failed{where}: {gist}"]
    if isinstance(error, ModuleNotFoundError):
        lines.append(
            f"The interpreter is {sys.executable}. KERNELPAD_PYTHON can name another."
        )
    if len(frames) > MOST_FRAMES:
        frames[MOST_FRAMES // 2 : -MOST_FRAMES // 2] = []
        lines.append("Traceback (most recent call last, without its middle):")
    elif own:
        lines.append("Traceback (most recent call last):")
    if own:
        lines += "".join(traceback.format_list(frames)).splitlines()
    if text != gist:
        lines += text[:2000].splitlines()
    # Marks below the code line up only in a terminal.
    return "\n".join(line[:600] for line in lines if line.strip(" ~^"))


def work_out(task: dict[str, Any]) -> dict[str, Any]:
    try:
        import numpy
    except ImportError:
        return {"lacksNumpy": True}
    watch = FileWatch()
    types: set[str] = set()
    try:
        arguments = [numpy.load(path) for path in task["arguments"]]
        sys.argv = [task["file"]]
        sys.path.insert(0, os.path.dirname(task["file"]))
        os.chdir(sys.path[0])
        watch.start()
        value = find_function(task["file"], task["function"])(*arguments)
        files = watch.finish()
        array = fit_to_buffer(numpy, as_array(numpy, value, types), task)
    except Unusable as error:
        return {"failure": str(error)}
    except BaseException as error:
        return {"failure": describe(error, watch)}
    try:
        with open(task["result"], "wb") as file:
            numpy.save(file, array, allow_pickle=False)
    except OSError as error:
        return {"unwritable": error.strerror or "there is no room"}
    least = FRACTION_BITS.get(task["type"], 0)
    coarse = sorted(each for each in types if FRACTION_BITS.get(each, least) < least)
    return {"files": files, "coarseType": coarse[0] if coarse else ""}


def tell(folder: str, outcome: dict[str, Any]) -> None:
    with open(
        os.path.join(folder, "outcome.json"), "w", encoding="utf-8", errors="replace"
    ) as file:
        json.dump(outcome, file, ensure_ascii=False)


def set_process_option(option: int, value: int) -> None:
    with contextlib.suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def be_child(folder: str) -> NoReturn:
    code = 1
    try:
        os.setpgid(0, 0)
        set_process_option(PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        faulthandler.enable()
        itself = os.getpid()
        with open(os.path.join(folder, "task.json"), encoding="utf-8") as file:
            task = json.load(file)
        outcome = work_out(task)
        if os.getpid() == itself:
            tell(folder, outcome)
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        # Threads that the function left behind must not hold this up.
        os._exit(code)


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with (
            contextlib.suppress(OSError, IndexError),
            open(f"/proc/{name}/stat", "rb") as file,
        ):
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def end_descendants(child: int) -> None:
    """Those that left the child's group become this process's children as their parents end."""
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError, PermissionError):
        while True:
            for each in children():
                os.kill(each, signal.SIGKILL)
            os.wait()


def main() -> None:
    folder = sys.argv[1]
    sys.path[:] = [
        each for each in sys.path if each != os.path.dirname(os.path.realpath(__file__))
    ]
    set_process_option(PR_SET_CHILD_SUBREAPER, 1)
    woken, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(waker)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    child = os.fork()
    if child == 0:
        be_child(folder)
    ending = None
    while ending is None and 0 not in select.select([0, woken], [], [])[0]:
        os.read(woken, 4096)
        ending = os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    end_descendants(child)
    if ending is None:
        shutil.rmtree(folder, ignore_errors=True)
    elif ending.si_code != os.CLD_EXITED:
        tell(
            folder,
            {
                "failure": f"crashed or was killed ({signal.strsignal(ending.si_status)})."
            },
        )
    elif ending.si_status != 0 or not os.path.exists(
        os.path.join(folder, "outcome.json")
    ):
        tell(folder, {"failure": f"ended Python with exit code {ending.si_status}."})


if __name__ == "__main__":
    main()
