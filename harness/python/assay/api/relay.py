"""A backend that hands each line to the socket that its argument names, and hands the answer back."""

import socket
import sys

with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(sys.argv[1])
    with connection.makefile("rw") as stream:
        print(stream.readline(), end="", flush=True)
        for request in sys.stdin:
            print(request, end="", file=stream, flush=True)
            print(stream.readline(), end="", flush=True)
