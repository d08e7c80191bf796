"""The `suffstat` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python would only note a Ctrl-C, and act on it after the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["suffstat", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
