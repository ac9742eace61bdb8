"""usage: stalling-proxy.py FOLDER
Passes NFS calls from port 2050 to the server on loopback, until it is told to stall.

FOLDER/stall holds the number of calls that are still to pass, or else bytes that the first call to
be held contains. FOLDER/stalled then appears, and nothing passes until both are removed.
"""
import socket
import sys
import threading
import time
from pathlib import Path

stall, stalled = Path(sys.argv[1], "stall"), Path(sys.argv[1], "stalled")


def is_due(call):
    try:
        when = stall.read_bytes()
    except FileNotFoundError:
        return False
    if not when.isdigit():
        return when != b"" and when in call
    if int(when) > 0:
        stall.write_text(str(int(when) - 1))
    return int(when) == 0


def pass_calls(client, server):
    calls = client.makefile("rb")
    while mark := calls.read(4):
        call = calls.read(int.from_bytes(mark, "big") & 0x7FFFFFFF)
        if is_due(call):
            stalled.touch()
        while stalled.exists():
            time.sleep(0.05)
        server.sendall(mark + call)


def pass_replies(client, server):
    while replies := server.recv(1 << 16):
        client.sendall(replies)


listener = socket.create_server(("127.0.0.1", 2050))
while True:
    ends = listener.accept()[0], socket.create_connection(("127.0.0.1", 2049))
    for direction in pass_calls, pass_replies:
        threading.Thread(target=direction, args=ends, daemon=True).start()
