"""Read one API call per line as JSON, and print how long it takes. See `timing.Worker`."""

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
