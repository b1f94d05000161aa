"""Time calls of the public API, a line of JSON each, in whichever tripeaks is on the path."""

import json
import sys
from functools import partial

from timing import timed

import tripeaks_cli

if __name__ == "__main__":
    for request in sys.stdin:
        name, arguments, keywords = json.loads(request)
        call = partial(getattr(tripeaks_cli, name), *arguments, **keywords)
        print(timed(call, keywords["jobs"])[0], flush=True)
