"""Python's own HTTP server, which starts a thread for each request."""
import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import shop


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = shop.clocked_sleep() if self.path == "/pause" else json.dumps(shop.catalogue())
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


signal.signal(signal.SIGTERM, lambda *arguments: sys.exit(0))
server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print(f"Listening ({os.getpid()})", flush=True)
server.serve_forever()
