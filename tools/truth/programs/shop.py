"""What the two Python servers do for a request."""
import hashlib
import json
import re
import time
import zlib

PAUSE_SECONDS = 0.1


def catalogue():
    items = [{"id": i, "name": f"item {i * 7919 % 1000}", "price": i * 0.25} for i in range(200)]
    text = json.dumps(sorted(items, key=lambda item: item["name"]))
    digest = hashlib.sha256(zlib.compress(text.encode())).hexdigest()
    return {"items": json.loads(text), "digest": digest, "words": len(re.findall(r"\w+", text))}


def clocked_sleep():
    start = time.monotonic()
    time.sleep(PAUSE_SECONDS)
    return str(time.monotonic() - start)
