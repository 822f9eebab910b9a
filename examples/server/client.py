"""Starts the example server and tries each of its promises.

usage: client.py SERVER
"""

import select
import socket
import subprocess
import sys
import unittest

SERVER = sys.argv.pop(1)
HOUR_MS = 3_600_000
PATIENCE_S = 60
ENDLESS = "primes 4000000000"


class Client:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        self.replies = self.socket.makefile()

    def send(self, *lines: str) -> None:
        self.socket.sendall("".join(line + "\n" for line in lines).encode())

    def receive(self, count: int) -> list[str]:
        return [self.replies.readline().removesuffix("\n") for _ in range(count)]

    def ask(self, *lines: str) -> list[str]:
        self.send(*lines)
        return self.receive(len(lines))

    def close(self) -> None:
        self.replies.close()
        self.socket.close()


class Promises(unittest.TestCase):
    def start(self, deadline_ms: int = HOUR_MS) -> Client:
        self.server = subprocess.Popen([SERVER, str(deadline_ms)], stdout=subprocess.PIPE)
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.kill)
        assert self.server.stdout
        with self.server.stdout as greeting:
            self.port = int(greeting.readline().split()[-1])
        return self.connect()

    def connect(self) -> Client:
        client = Client(self.port)
        self.addCleanup(client.close)
        return client

    def stop(self, *clients: Client) -> None:
        for client in clients:
            client.close()
        self.server.terminate()
        self.assertEqual(self.server.wait(PATIENCE_S), 0)

    def test_replies_keep_the_order_of_their_connection(self) -> None:
        clients = [self.start(), *(self.connect() for _ in range(7))]
        for client in clients:
            client.send(*(line for i in range(20)
                          for line in (f"sleep {i % 3}", "primes 1000", f"echo {i}")))
        expected = [line for i in range(20) for line in (f"slept {i % 3}", "168", str(i))]
        for client in clients:
            self.assertEqual(client.receive(len(expected)), expected)
        self.stop(*clients)

    def test_a_request_stops_at_its_deadline(self) -> None:
        client = self.start(deadline_ms=50)
        self.assertEqual(client.ask(ENDLESS), ["error: deadline passed"])
        self.stop(client)

    def test_a_long_request_delays_no_other_client_and_ends_with_its_own(self) -> None:
        greedy, other = self.start(), self.connect()
        greedy.send("echo begun", ENDLESS, ENDLESS)
        self.assertEqual(greedy.receive(1), ["begun"])
        for _ in range(10):
            self.assertEqual(other.ask("primes 100"), ["25"])
        self.stop(greedy, other)

    def flood(self, client: Client, line: str) -> int:
        """Sends the line until the server reads no more. Returns how many were sent whole."""
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        data, sent = (line + "\n").encode(), 0
        while select.select([], [client.socket], [], 0.2)[1]:
            sent += client.socket.send((data * 16)[sent % len(data):])
            self.assertLess(sent, 200_000_000, "the server never pushed back")
        return sent // len(data)

    def test_a_client_that_reads_nothing_is_held_back_and_loses_nothing(self) -> None:
        client, text = self.start(), "x" * 240
        count = self.flood(client, f"echo {text}")
        self.assertEqual(set(client.receive(count)), {text})
        self.stop(client)

    def test_a_client_with_slow_requests_is_held_back(self) -> None:
        client = self.start()
        self.flood(client, "sleep " + "200".rjust(240, "0"))
        self.stop(client)

    def test_shutdown_answers_what_was_accepted(self) -> None:
        client = self.start()
        client.send("echo begun", "sleep 100", "echo last")
        self.assertEqual(client.receive(1), ["begun"])
        self.server.terminate()
        self.assertEqual(client.replies.read(), "slept 100\nlast\n")
        self.stop(client)

    def test_shutdown_outlasts_a_client_that_stays(self) -> None:
        self.start(deadline_ms=50).ask("echo connected")
        self.stop()

    def test_bad_requests(self) -> None:
        client = self.start()
        bad = ["", "dance", "sleep", "sleep -1", "sleep 1x", "primes " + "9" * 30]
        self.assertEqual(client.ask(*bad), ["error: bad request"] * len(bad))
        self.assertEqual(client.ask("echo " + "x" * 300), [""])
        self.stop(client)


if __name__ == "__main__":
    unittest.main()
