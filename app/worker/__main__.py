"""The worker's process. The server starts it; it is not a command for people."""

import os
import signal
import sys

if __name__ == "__main__":
    # Ctrl+C reaches the whole terminal. The server decides when its worker stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)

    from app.worker.dispatcher import main

    main()
