"""Reports Python calls and returns as ttop:python events, for `ttop record --python`.

Python imports this file at start-up because its folder is first in PYTHONPATH.
"""

import importlib
import os
import sys
from types import FrameType
from typing import Callable

Emitter = Callable[[bytes], None]
Profiler = Callable[[FrameType, str, object], None]


def load_emitter() -> Emitter:
    import ctypes

    # PyDLL keeps the interpreter's lock, so that an event causes no switch of threads.
    emit = ctypes.PyDLL(os.environ["TTOP_PRELOAD"]).ttop_python
    emit.argtypes = [ctypes.c_char_p]
    emit.restype = None
    return emit


def new_profiler(emit: Emitter) -> Profiler:
    """Makes one thread's profiler. Python reports a frame left by an exception as a return."""
    depth = 0

    def profile(frame: FrameType, event: str, _arg: object) -> None:
        nonlocal depth
        if event == "call":
            depth += 1
        elif event == "return" and depth > 0:  # Older frames had no call to match.
            depth -= 1
        else:
            return
        emit(f"{event} {frame.f_code.co_name}".encode("utf-8", "replace"))

    return profile


def start() -> None:
    try:
        import threading

        emit = load_emitter()
    except (ImportError, KeyError, OSError) as error:
        print(f"ttop: cannot report Python calls: {error}", file=sys.stderr)
        return

    def start_thread(frame: FrameType, event: str, arg: object) -> None:
        profile = new_profiler(emit)
        sys.setprofile(profile)
        profile(frame, event, arg)

    threading.setprofile(start_thread)
    sys.setprofile(new_profiler(emit))


def run_hidden_module() -> None:
    """Imports the sitecustomize that this one hides, if there is one."""
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


try:
    run_hidden_module()
finally:
    start()
