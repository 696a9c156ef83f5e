"""How our processes are told to stop."""

import ctypes
import os
import signal

_PR_SET_PDEATHSIG = 1


def end_with(parent: int) -> None:
    """Has this process sent SIGTERM when its parent ends, even by `kill -9`."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != parent:  # it has ended already
        signal.raise_signal(signal.SIGTERM)


def catch_stop_signals() -> list[int]:
    """A list that is empty until we are told to stop; no signal can interrupt a restore."""
    caught: list[int] = []
    numbers = [signal.SIGINT, signal.SIGTERM]
    numbers += [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)  # nohup

    def catch(number: int, _: object) -> None:
        caught.append(number)
        for each in numbers:  # Ctrl-C comes twice: from the terminal, and from the launcher
            signal.signal(each, signal.SIG_IGN)

    for number in numbers:
        signal.signal(number, catch)
    return caught
