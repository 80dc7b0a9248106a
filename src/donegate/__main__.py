"""The program's start. `hook` runs on every tool call, so it bypasses the argument parser."""

import sys


def main() -> None:
    # Some installers leave compiling to the first run. Without it, every hook would compile again.
    sys.dont_write_bytecode = False
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv and "-h" not in sys.argv:
        from donegate import hook

        hook.main(sys.argv[2:])
    else:
        from donegate import cli

        sys.exit(cli.main(sys.argv[1:]))


if __name__ == "__main__":
    main()
