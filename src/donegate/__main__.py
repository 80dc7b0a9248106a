"""The program's start. `hook` runs on every tool call, so it bypasses the argument parser."""

import os
import sys


def main() -> None:
    # Some installers leave compiling to the first run. Without it, every hook would compile again.
    sys.dont_write_bytecode = False
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv and "-h" not in sys.argv:
        _hook()
    else:
        from donegate import cli

        sys.exit(cli.main(sys.argv[1:]))


def _hook() -> None:
    import gc

    from donegate.bytecode import Bundle

    gc.set_threshold(20_000)  # a tool hook ends before there is anything worth collecting
    bundle = Bundle()
    sys.meta_path.insert(0, bundle)
    from donegate import hook

    code = hook.main(sys.argv[2:])
    try:
        bundle.update()
    finally:
        os._exit(code)  # tearing the interpreter down would add a tenth


if __name__ == "__main__":
    main()
