"""Python imports this at its start, since donegate puts this folder on PYTHONPATH.

Everything in this folder runs in the project's interpreter, which may be old and has no donegate.
"""

import os
import sys


def _start():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info >= (3, 6):  # noqa: UP036
        __import__("_donegate_report").install()
        if os.environ.get("DONEGATE_SCRATCH"):
            __import__("_donegate_scratch").install()
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # the one that this file hides
    except ImportError as error:
        if __name__ not in str(error):
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_start()
