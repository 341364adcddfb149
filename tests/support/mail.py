"""A real SMTP server on loopback."""

import email
import email.policy
import re

from aiosmtpd.controller import Controller

from .services import Service, eventually


class MailServer(Service):
    """Keeps the letters that it takes. `answers` has the reply for each address that it refuses."""

    def __init__(self):
        super().__init__()
        self.letters, self.answers = [], {}
        self.url = f"smtp://127.0.0.1:{self.port}"

    def start(self):
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost")
        self.controller.start()

    def stop(self):
        self.controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.answers:
            envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def link_for(self, address):
        """Wait for a letter to this address, take it, and return its link."""
        [letter] = eventually(lambda: [letter for letter in self.letters if letter["To"] == address])
        self.letters.remove(letter)
        return re.search(r"http://\S+", letter.get_content())[0]
