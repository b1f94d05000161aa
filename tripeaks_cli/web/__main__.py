"""Print the JavaScript module: `python -m tripeaks_cli.web > tripeaks.js`."""

import sys
from importlib.resources import files

sys.stdout.buffer.write(files("tripeaks_cli.web").joinpath("tripeaks.js").read_bytes())
